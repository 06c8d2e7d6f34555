version: 1
title: A read that began earlier does not replace an unsent save
verifies: [safe.dirty-survives-read, safe.no-lost-write]
cases:
  - { name: online-first, resource: wahlvorstand }
  - { name: offline-first, resource: unterbrechungsuhrzeit } # not stored at login
steps:
  - login: uwb
  - fault: { resource: $resource, method: GET, times: 1, effect: hold-reply }
  - fault: { resource: $resource, method: POST, effect: { status: 500 } }
  - read: { resource: $resource, level: request, wait: false }
  - save: { resource: $resource, level: request, wait: false }
  - release: all
  - read: { resource: $resource, level: request }
