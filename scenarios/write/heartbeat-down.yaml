version: 1
title: Work goes on while only the heartbeat fails
verifies: [safe.no-lost-write, write.read-back]
also-tests: [write.masked, write.dirty]
steps:
  - login: uwb
  - fault: { name: maybe-heartbeat, service: monitoring, effect: { gateway: 503 } }
  - wait: 2m
  - include: ../_three-saves.yaml
  - read: { resource: ereignisse, level: request }
  - expect: { answer: success }
  - clear-faults
  - wait: 2m
