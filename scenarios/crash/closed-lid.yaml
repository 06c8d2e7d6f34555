version: 1
title: The lid is closed on unsent data
verifies: [safe.no-lost-write, sync.reconnect]
steps:
  - include: ../_three-unsent.yaml
  - close-lid: 20m
  - network: online
  - wait: 1m
