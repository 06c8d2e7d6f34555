version: 1
title: A postal district works all day without a line, and delivers the next morning
verifies: [day.offline, sync.next-day, safe.no-lost-write, safe.print-current]
start: { time: "07:00" }
steps:
  - login: bwb
  - network: offline
  - save: wahlvorstand
  - save: briefwahlvorbereitung
  - wait-until: "15:05"
  - save: eroeffnungsuhrzeit
  - save: wahlbriefdaten
  - save: beanstandetewahlbriefe
  - save: ereignisse
  - wait-until: "18:05"
  - enter-results: last
  - send: { meldung: niederschrift, wahl: last }
  - print: { meldung: niederschrift, wahl: last }
  - include: _evening.yaml
  - login: bwb
  - wait: 6m
  - expect: { at-backend: all }
