version: 1
title: An entry is saved anew while its old value is being resent
verifies: [safe.write-during-sync, safe.no-lost-write]
cases:
  - { name: new-fails, old: hold, new: { status: 500 } }
  - { name: new-succeeds, old: hold-reply, new: pass }
steps:
  - login: uwb
  - network: offline
  - save: { resource: ereignisse, level: request }
  - fault: { resource: ereignisse, method: POST, times: 1, effect: $old }
  - fault: { name: maybe-new-save, resource: ereignisse, method: POST, effect: $new }
  - network: { to: online, wait: false }
  - wait-for: { resource: ereignisse, method: POST }
  - save: { resource: ereignisse, level: request, wait: false }
  - release: all
  - wait: 1m
  - read: { resource: ereignisse, level: request }
