version: 1
title: Offline, a read of something unknown fails
verifies: [safe.read-honest, read.failure]
steps:
  - login: uwb
  - network: offline
  - read: { resource: unterbrechungsuhrzeit, level: request }
  - read: { resource: ausdruck, level: request }
  - expect: { answer: failure }
