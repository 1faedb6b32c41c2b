"""The stream processor: a Faust application that screens each result, and routes it exactly once."""
