# Every place, body and figure here is invented.
- name: The Saltmere Ledger
  format: rss
  stories:
    - slug: tidal-array
      title: Skerry Sound tidal array sends its first power to the grid
      paragraphs:
        - The Skerry Sound tidal array sent its first electricity to the grid on Tuesday, after six years of planning and construction. Four of its sixteen seabed turbines are now turning, and the rest are due to follow by September.
        - At full output the array will generate 32 megawatts, enough for about 21,000 homes. Its operator, Tidewright Energy, can forecast that output years ahead because it follows the tide tables.
        - Cameras and sonar on each turbine will watch for seals during the first two years. The marine regulator may halt the turbines if collisions are recorded.
    - slug: battery-blackout
      title: Cinder Quay battery keeps the lights on as subsea cable fails
      paragraphs:
        - A grid battery at Cinder Quay kept 48,000 homes supplied on Monday night when the subsea cable to the mainland failed. The battery took up the lost load in less than a second and carried it for 94 minutes, until two standby generators had started.
        - The grid operator suspects that a ship's anchor damaged the cable during the storm. A repair vessel is expected on Friday, and the work could take three weeks.
        - Households have been asked to run washing machines outside the evening peak until the cable is back in service.
    - slug: regatta
      title: Junior crew wins the harbour regatta by half a length
      paragraphs:
        - The Saltmere junior rowing crew won the harbour regatta on Sunday, beating the defending champions by half a length. It was the first victory for the juniors in the 61 years of the race.
        - Nine crews rowed the two-mile course from the lighthouse to the fish market, watched by a crowd of several thousand. The rowing club will spend the prize money on a new boathouse roof.
- name: Northreach Public Radio
  format: atom
  stories:
    - slug: skerry-sound-turbines
      title: Tidal turbines in Skerry Sound begin generating
      paragraphs:
        - Tidal turbines on the seabed of Skerry Sound have begun generating electricity for the grid, Tidewright Energy said on Tuesday. The array will have sixteen turbines and a capacity of 32 megawatts when it is complete.
        - The project cost 140 million crowns, a fifth more than its budget, after two winters of storms delayed the cable laying. Island residents own 12 percent of the tidal array through a co-operative and will receive their first dividend next year.
        - Fishing boats must keep 500 metres from the turbines.
    - slug: cinder-quay-battery
      title: Battery averts island blackout after subsea cable fault
      paragraphs:
        - The Cinder Quay battery prevented a blackout across the islands on Monday night after a fault on the subsea cable from the mainland. The grid operator said that the battery supplied 48,000 homes for 94 minutes.
        - The last cable fault, eight years ago, left the islands without power for eleven hours. The battery had 9 percent of its charge left when the standby generators took over, and the grid operator now wants to double its size.
    - slug: school-solar
      title: Council votes to put solar panels on every school roof
      paragraphs:
        - Northreach council has voted to install solar panels on the roofs of all 27 of its schools within two years. The panels are expected to cut the schools' electricity bills by a third.
        - The council will borrow 6 million crowns for the work and repay the loan from the savings over nine years. Surplus solar power from the summer holidays will be sold to the grid. Installation starts in April at the three largest secondary schools.
- name: Grid and Harbour Weekly
  format: json
  stories:
    - slug: first-power-at-skerry-sound
      title: First power flows from the Skerry Sound tidal turbines
      paragraphs:
        - Tidewright Energy has connected the first four turbines of its Skerry Sound tidal array to the grid. Each seabed turbine has an 18-metre rotor and generates on both the ebb and the flood tide.
        - The turbines can be lifted for servicing from an ordinary workboat in the half hour of slack water, which the operator expects to halve maintenance costs. The array sells its electricity at a fixed price for fifteen years. Tidewright Energy has applied to build a second tidal array further north.
    - slug: solar-schools
      title: Northreach schools to get rooftop solar panels
      paragraphs:
        - All 27 schools in Northreach will have rooftop solar panels within two years under a plan that the council approved on Monday. Councillors backed the 6 million crown loan by 19 votes to 4.
        - Five of the schools need their roofs strengthened before the solar panels can go up. The contract requires the installer to take on twelve local apprentices, and pupils will be able to follow each roof's output in science lessons.
    - slug: wind-port
      title: Gullhaven dock to be deepened for offshore wind vessels
      paragraphs:
        - Gullhaven's harbour trust will deepen its east dock by three metres so that it can take the vessels that service offshore wind farms. Dredging begins in May and is expected to last five months.
        - The trust hopes to win maintenance work from two wind farms that are now served from the mainland. Silt from the dock will be used to rebuild a salt marsh behind the sea wall.
