version: 1
title: Confirmed saves outlast a killed browser
verifies: [safe.crash, safe.no-lost-write]
steps:
  - include: ../_three-unsent.yaml
  - kill
  - network: { to: online, wait: false }
  - start
  - login: uwb
