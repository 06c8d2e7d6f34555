version: 1
title: An Ergebnismeldung that fails is shown as failed, and the Niederschrift can be printed
verifies: [safe.send-honest, safe.print-current]
start: { time: "19:00", stage: counted }
cases:
  - { name: "503", effect: { gateway: 503 } }
  - { name: "409", effect: { status: 409 } }
  - { name: reset, effect: reset }
steps:
  - login: uwb
  - save: ereignisse
  - save: { resource: ergebnisse, stapel: 1 }
  - fault: { resource: ergebnismeldung, effect: $effect }
  - send: schnellmeldung
  - expect: { shows: [error] }
  - send: niederschrift
  - expect: { shows: [error] }
  - print: niederschrift
