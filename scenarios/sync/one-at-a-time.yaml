version: 1
title: An entry does not overtake a slow one before it
verifies: [sync.order, sync.reconnect]
steps:
  - include: ../_three-unsent.yaml
  - fault: { resource: eroeffnungsuhrzeit, method: POST, effect: { delay: 3s } }
  - network: online
  - wait: 1m
