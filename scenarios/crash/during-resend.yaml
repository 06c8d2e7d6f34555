version: 1
title: The worker or the browser ends in the middle of a sync
verifies: [safe.crash, safe.no-lost-write]
steps:
  - include: ../_three-unsent.yaml
  - fault: { resource: urnenwahlvorbereitung, method: POST, effect: hang }
  - network: { to: online, wait: false }
  - wait-for: { resource: urnenwahlvorbereitung, method: POST }
  - stop-worker
  - login: uwb
  - kill
  - clear-faults
  - start
  - login: uwb
