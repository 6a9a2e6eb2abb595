name: Coast Daily
about: Tidal, wind and solar power, batteries and the electricity grid
topics: 2
allow_private_hosts: true
sources:
  - http://rss.example/feed
  - http://atom.example/feed
  - http://json.example/feed
targets:
  - {id: site, kind: folder, path: site}
  - {id: hook, kind: webhook, url_env: COAST_HOOK}
