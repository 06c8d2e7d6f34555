version: 1
title: Every write of a postal district works offline, and is sent later
verifies: [write.masked, write.dirty, write.read-back, sync.reconnect, sync.order, safe.no-lost-write]
steps:
  - login: bwb
  - network: offline
  - include: ../_every-bwb-resource.yaml
  - network: online
  - wait: 1m
