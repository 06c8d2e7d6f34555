version: 1
title: Another user logs in before the data has been sent
verifies: [hazard.wipe-unsent]
steps:
  - include: ../_three-unsent.yaml
  - close-tab
  - network: online
  - login: uwb2
