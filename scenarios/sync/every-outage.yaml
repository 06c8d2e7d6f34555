version: 1
title: The second and third outage end in a sync too
verifies: [sync.reconnect, sync.clean, safe.no-lost-write]
steps:
  - include: ../_three-unsent.yaml
  - network: online
  - wait: 1m
  - network: offline
  - network: online # nothing to send
  - network: offline
  - save: { resource: ereignisse, level: request }
  - save: { resource: waehlerverzeichnis, level: request }
  - wait: 20m
  - network: online
  - wait: 1m
