version: 1
title: An entry is saved anew while the sync is busy with another
verifies: [safe.write-during-sync, safe.no-lost-write]
cases:
  - { name: succeeds, effect: pass }
  - { name: fails, effect: { status: 500 } }
steps:
  - include: ../_three-unsent.yaml
  - fault: { resource: eroeffnungsuhrzeit, method: POST, times: 1, effect: hold }
  - fault: { name: maybe-new-save, resource: ereignisse, method: POST, times: 1, effect: $effect }
  - network: { to: online, wait: false }
  - wait-for: { resource: eroeffnungsuhrzeit, method: POST }
  - save: { resource: ereignisse, level: request, wait: false }
  - release: all
  - wait: 1m
  - read: { resource: ereignisse, level: request }
