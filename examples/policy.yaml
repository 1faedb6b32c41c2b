tools:
  send_mail: {restore: [EMAIL_ADDRESS]}
