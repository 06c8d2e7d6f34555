version: 1
title: A failed Ergebnismeldung is not replayed ahead of a count
verifies: [safe.send-honest, safe.no-lost-write]
also-tests: [safe.report-current]
start: { time: "19:00", stage: counted }
steps:
  - login: uwb
  - network: offline
  - send: niederschrift # a client may queue it
  - save: { resource: ergebnisse, stapel: 1, level: request }
  - fault: { resource: ergebnisse, method: POST, effect: { status: 500 } }
  - network: online
  - wait: 3m
