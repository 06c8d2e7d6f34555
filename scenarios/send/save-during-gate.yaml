version: 1
title: A save that fails during the sync before sending closes the gate too
verifies: [send.gate]
start: { time: "19:00", stage: counted }
steps:
  - login: uwb
  - fault: { resource: ergebnisse, method: POST, effect: { status: 500 } }
  - save: { resource: ergebnisse, stapel: 1, level: request }
  - wait: 2m 7s
  - clear-faults
  - fault: { resource: ergebnisse, stapel: 1, method: POST, effect: hold }
  - fault: { resource: ergebnisse, stapel: 2, method: POST, effect: { status: 500 } }
  - send: { meldung: schnellmeldung, wait: false }
  - save: { resource: ergebnisse, stapel: 2, level: request, wait: false }
  - release: all
  - wait: 1m
