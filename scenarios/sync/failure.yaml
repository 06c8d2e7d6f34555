version: 1
title: A failed resend stays dirty, the others go on, and the next sync sends it
verifies: [sync.failure, sync.reconnect, sync.clean, safe.no-lost-write]
cases:
  - { name: first-500, resource: eroeffnungsuhrzeit, effect: { status: 500 } }
  - { name: first-400, resource: eroeffnungsuhrzeit, effect: { status: 400 } }
  - { name: second-202, resource: urnenwahlvorbereitung, effect: { status: 202 } }
  - { name: second-reset, resource: urnenwahlvorbereitung, effect: reset }
steps:
  - include: ../_three-unsent.yaml
  - fault: { resource: $resource, method: POST, effect: $effect }
  - network: online
  - wait: 3m
  - network: offline
  - save: { resource: waehlerverzeichnis, level: request }
  - clear-faults
  - network: online
  - wait: 1m
