asyncapi: 3.0.0
info:
  title: toolscreen
  version: '1'
  description: Read with isolation.level=read_committed. A consumer other than `default` has its own admitted, redacted and
    notices topics, such as toolscreen.admitted.support.
defaultContentType: application/json
channels:
  results:
    address: toolscreen.results
    description: Unscreened tool results. Only the worker may read them.
    messages:
      tool-result:
        payload:
          $ref: ./tool-result.schema.json
  admitted:
    address: toolscreen.admitted
    description: Results delivered unchanged.
    messages:
      delivery:
        payload:
          $ref: ./delivery.schema.json
  redacted:
    address: toolscreen.redacted
    description: Results with placeholders, screened again.
    messages:
      delivery:
        payload:
          $ref: ./delivery.schema.json
  notices:
    address: toolscreen.notices
    description: Notices in place of withheld results.
    messages:
      delivery:
        payload:
          $ref: ./delivery.schema.json
  quarantined:
    address: toolscreen.quarantined
    description: Withheld results, sealed, for reviewers.
    messages:
      quarantine-record:
        payload:
          $ref: ./quarantine-record.schema.json
  receipts:
    address: toolscreen.receipts
    description: One receipt for each result and consumer, and for each review.
    messages:
      receipt:
        payload:
          $ref: ./receipt.schema.json
  decisions:
    address: toolscreen.decisions
    description: Reviewers' decisions, keyed by result, on partition 0.
    messages:
      decision:
        payload:
          $ref: ./decision.schema.json
operations:
  receive-results:
    action: receive
    channel:
      $ref: '#/channels/results'
  send-admitted:
    action: send
    channel:
      $ref: '#/channels/admitted'
  send-redacted:
    action: send
    channel:
      $ref: '#/channels/redacted'
  send-notices:
    action: send
    channel:
      $ref: '#/channels/notices'
  send-quarantined:
    action: send
    channel:
      $ref: '#/channels/quarantined'
  send-receipts:
    action: send
    channel:
      $ref: '#/channels/receipts'
  receive-decisions:
    action: receive
    channel:
      $ref: '#/channels/decisions'
