version: 1
title: What was read online comes back the same offline
verifies: [store.replay]
cases:
  - { name: json, resource: wahlvorschlaege }
  - { name: csv, resource: ungueltigews }
  - { name: pdf, resource: handbuch }
  - { name: empty, resource: eroeffnungsuhrzeit } # nothing entered yet: 204
steps:
  - login: uwb
  - read: { resource: $resource, level: request }
  - network: offline
  - read: { resource: $resource, level: request }
  - expect: { answer: success }
