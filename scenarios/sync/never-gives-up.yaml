version: 1
title: An entry is still tried after five failed syncs
verifies: [sync.failure, sync.reconnect, safe.no-lost-write]
steps:
  - login: uwb
  - fault: { resource: ereignisse, method: POST, effect: { gateway: 503 } }
  - save: { resource: ereignisse, level: request }
  - network: offline
  - network: online
  - network: offline
  - network: online
  - network: offline
  - network: online
  - network: offline
  - network: online
  - network: offline
  - network: online
  - network: offline
  - snapshot: still-dirty
  - clear-faults
  - network: online
  - wait: 1m
