version: 1
title: An evening on a bad line loses nothing
verifies: [safe.no-lost-write]
start: { time: "18:05", stage: closed }
cases:
  - { name: weak-mobile, network: weak-mobile }
  - { name: flapping, network: flapping }
  - { name: evening-overload, network: evening-overload }
steps:
  - login: uwb
  - network: $network
  - enter-results: 1
  - wait: 40s
  - save: ereignisse
  - save: { resource: ergebnisse, stapel: 1 }
  - send: schnellmeldung
  - wait: 2m
  - network: online
  - send: niederschrift
