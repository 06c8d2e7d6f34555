version: 1
title: The line drops again in the middle of a sync
verifies: [sync.reconnect, sync.clean, safe.no-lost-write]
steps:
  - include: ../_three-unsent.yaml
  - fault: { resource: urnenwahlvorbereitung, method: POST, effect: hold }
  - network: { to: online, wait: false }
  - wait-for: { resource: urnenwahlvorbereitung, method: POST }
  - network: offline
  - clear-faults
  - network: online
  - wait: 1m
