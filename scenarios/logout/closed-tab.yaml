version: 1
title: The store outlasts a closed tab
verifies: [logout.keeps, safe.no-lost-write]
steps:
  - include: ../_three-unsent.yaml
  - close-tab
  - network: online
  - login: uwb
