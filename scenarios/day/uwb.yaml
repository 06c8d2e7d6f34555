version: 1
title: A ballot-box district works all day without a line, and delivers the next morning
verifies: [day.offline, sync.next-day, safe.no-lost-write, safe.print-current]
start: { time: "07:00" }
steps:
  - login: uwb
  - network: offline
  - save: wahlvorstand
  - save: urnenwahlvorbereitung
  - save: waehlerverzeichnis
  - wait-until: "08:05"
  - save: eroeffnungsuhrzeit
  - wait-until: "13:00"
  - save: wahlvorstand # the afternoon shift
  - save: ereignisse
  - wait-until: "18:05"
  - save: schliessungsuhrzeit
  - include: _evening.yaml
  - login: uwb
  - wait: 6m
  - expect: { at-backend: all }
