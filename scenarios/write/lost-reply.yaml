version: 1
title: A write whose answer is lost is sent again
verifies: [write.masked, write.dirty, sync.clean, safe.no-lost-write]
steps:
  - login: uwb
  - fault: { resource: ereignisse, method: POST, effect: lose-reply }
  - save: { resource: ereignisse, level: request }
  - network: offline
  - clear-faults
  - network: online
  - wait: 1m
