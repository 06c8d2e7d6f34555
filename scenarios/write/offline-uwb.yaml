version: 1
title: Every write of a ballot-box district works offline, and is sent later
verifies: [write.masked, write.dirty, write.read-back, sync.reconnect, sync.order, safe.no-lost-write]
steps:
  - login: uwb
  - network: offline
  - include: ../_every-uwb-resource.yaml
  - network: online
  - wait: 1m
