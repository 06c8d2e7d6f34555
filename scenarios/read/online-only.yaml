version: 1
title: The user, broadcasts and monitoring never touch the store
verifies: [online-only.unstored]
steps:
  - login: uwb
  - broadcast: Bitte die Wahlbeteiligung melden.
  - read: { resource: message, level: request }
  - read: { resource: user, level: request }
  - save: { resource: lastseen, level: request }
  - network: offline
  - read: { resource: message, level: request }
  - read: { resource: user, level: request }
  - expect: { answer: failure }
  - save: { resource: messageread, level: request }
  - save: { resource: letzteabmeldung, level: request }
  - save: { resource: eroeffnungsuhrzeit, level: request } # so that there is a sync to slip into
  - snapshot: nothing-online-only
  - network: online
  - wait: 2m
