version: 1
title: Sending waits for a background sync that is under way, and then goes ahead
verifies: [send.gate, safe.report-current]
start: { time: "19:00", stage: counted }
steps:
  - login: uwb
  - network: offline
  - save: { resource: ergebnisse, stapel: 1, level: request }
  - save: { resource: ergebnisse, stapel: 2, level: request }
  - fault: { resource: ergebnisse, method: POST, times: 1, effect: hold }
  - network: { to: online, wait: false }
  - wait-for: { resource: ergebnisse, method: POST }
  - send: { meldung: schnellmeldung, wait: false }
  - release: all
  - wait: 1m
  - expect: { sent: [schnellmeldung], hides: [sync-progress] }
