"""The agents' side of the topics. Nothing here loads a model or Faust."""
