version: 1
title: One failed entry among several, and of any kind, closes the gate
verifies: [send.gate, safe.report-current]
start: { time: "19:00", stage: counted }
steps:
  - login: uwb
  - send: schnellmeldung # an earlier success must not open the gate for good
  - fault: { service: wahlvorbereitung, method: POST, effect: { gateway: 503 } }
  - fault: { resource: ereignisse, method: POST, effect: { gateway: 503 } }
  - include: ../_three-saves.yaml
  - clear-faults
  - fault: { name: maybe-one, resource: urnenwahlvorbereitung, method: POST, effect: { gateway: 503 } }
  - send: niederschrift
  - wait: 3m
