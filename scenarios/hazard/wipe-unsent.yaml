version: 1
title: Another user logs in before the data has been sent
verifies: [hazard.wipe-unsent]
steps:
  - include: ../_three-unsent.yaml
  - close-tab
  - fault: { name: maybe-resend, service: wahlvorbereitung, method: POST, effect: { gateway: 503 } } # keeps it unsent
  - network: online
  - login: uwb2
