version: 1
title: An entry follows its last save from clean to dirty and back
verifies: [write.online, write.dirty, write.read-back, safe.no-lost-write]
steps:
  - login: uwb
  - save: { resource: ereignisse, level: request }
  - fault: { resource: ereignisse, method: POST, effect: { status: 500 } }
  - save: { resource: ereignisse, level: request }
  - wait: 1m
  - save: { resource: ereignisse, level: request } # dirty again, with a new time
  - read: { resource: ereignisse, level: request }
  - snapshot: dirty-twice
  - clear-faults
  - save: { resource: ereignisse, level: request } # the failed values must never follow this one
  - read: { resource: ereignisse, level: request }
  - network: offline
  - network: online
