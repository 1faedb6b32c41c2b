v: 1
mode: enforce
rules:
  injection: block
  secrets: block
  pii: {action: redact, allow: [IP_ADDRESS], names: linked}
  harm: {action: block, levels: 8, thresholds: {Hate: 4, Sexual: 4, SelfHarm: 4, Violence: 4}}
  blocklist: block
  unreadable: redact
blocklists: {projects: [Bluefinch, Grünspecht]}
classifications: [public, internal, confidential]
tools:
  "hr.*": {classification: confidential, consumers: [support]}
  "mail.send": {restore: [EMAIL_ADDRESS]}
consumers:
  summariser: {clearance: internal, max_redacted: 0.5}
  support: {clearance: confidential, rules: {pii: {allow: [EMAIL_ADDRESS, PHONE_NUMBER, PERSON]}}}
patterns: {EMPLOYEE_ID: {regex: 'EMP-\d{6}'}}
exempt: [help@example.com]
