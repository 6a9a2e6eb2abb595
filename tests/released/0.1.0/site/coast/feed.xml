<?xml version='1.0' encoding='utf-8'?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
  <id>urn:uuid:b90bcc85-eda4-5524-9cfe-4cf70e1aa321</id>
  <title>Coast Daily</title>
  <subtitle>Tidal, wind and solar power, batteries and the electricity grid</subtitle>
  <updated>2026-12-31T07:14:58Z</updated>
  <author>
    <name>Coast Daily</name>
  </author>
  <generator>Nightdesk</generator>
  <link rel="self" type="application/atom+xml" href="feed.xml"/>
  <link rel="alternate" type="text/html" href="index.html"/>
  <entry>
    <id>urn:uuid:e0d112bc-cefb-5199-830d-6521c33c86af</id>
    <title>Coast Daily · 30 December 2026</title>
    <published>2026-12-31T07:14:58Z</published>
    <updated>2026-12-31T07:14:58Z</updated>
    <link rel="alternate" type="text/html" href="2026-12-30.html"/>
    <summary>Tidal turbines in Skerry Sound begin generating · Cinder Quay battery keeps the lights on as subsea cable fails</summary>
    <content type="html">&lt;div lang="en" dir="auto"&gt;
&lt;h2&gt;Tidal turbines in Skerry Sound begin generating&lt;/h2&gt;
&lt;blockquote&gt;&lt;p lang="en"&gt;Tidal turbines on the seabed of Skerry Sound have begun generating electricity for the grid, Tidewright Energy said on Tuesday.&lt;sup&gt;&lt;a href="http://atom.example/skerry-sound-turbines#:~:text=Tidal%20turbines%20on%20the%20seabed%20of%20Skerry%20Sound%20have%20begun%20generating%20electricity%20for%20the%20grid%2C%20Tidewright%20Energy%20said%20on%20Tuesday."&gt;[1]&lt;/a&gt;&lt;/sup&gt; The array will have sixteen turbines and a capacity of 32 megawatts when it is complete.&lt;sup&gt;&lt;a href="http://atom.example/skerry-sound-turbines#:~:text=The%20array%20will%20have%20sixteen%20turbines%20and%20a%20capacity%20of%2032%20megawatts%20when%20it%20is%20complete."&gt;[1]&lt;/a&gt;&lt;/sup&gt; The project cost 140 million crowns, a fifth more than its budget, after two winters of storms delayed the cable laying.&lt;sup&gt;&lt;a href="http://atom.example/skerry-sound-turbines#:~:text=The%20project%20cost%20140%20million%20crowns%2C%20a%20fifth%20more%20than%20its%20budget%2C%20after%20two%20winters%20of%20storms%20delayed%20the%20cable%20laying."&gt;[1]&lt;/a&gt;&lt;/sup&gt;&lt;/p&gt;&lt;p&gt;— Northreach Public Radio&lt;/p&gt;&lt;/blockquote&gt;
&lt;blockquote&gt;&lt;p lang="en"&gt;The array sells its electricity at a fixed price for fifteen years.&lt;sup&gt;&lt;a href="http://json.example/first-power-at-skerry-sound#:~:text=The%20array%20sells%20its%20electricity%20at%20a%20fixed%20price%20for%20fifteen%20years."&gt;[2]&lt;/a&gt;&lt;/sup&gt;&lt;/p&gt;&lt;p&gt;— Grid and Harbour Weekly&lt;/p&gt;&lt;/blockquote&gt;
&lt;h3 lang="en"&gt;Sources&lt;/h3&gt;
&lt;ol lang="en"&gt;
&lt;li&gt;&lt;a href="http://atom.example/skerry-sound-turbines"&gt;Tidal turbines in Skerry Sound begin generating&lt;/a&gt; · Northreach Public Radio&lt;/li&gt;
&lt;li&gt;&lt;a href="http://json.example/first-power-at-skerry-sound"&gt;First power flows from the Skerry Sound tidal turbines&lt;/a&gt; · Grid and Harbour Weekly&lt;/li&gt;
&lt;li&gt;&lt;a href="http://rss.example/tidal-array"&gt;Skerry Sound tidal array sends its first power to the grid&lt;/a&gt; · The Saltmere Ledger&lt;/li&gt;
&lt;/ol&gt;
&lt;/div&gt;
&lt;div lang="en" dir="auto"&gt;
&lt;h2&gt;Cinder Quay battery keeps the lights on as subsea cable fails&lt;/h2&gt;
&lt;blockquote&gt;&lt;p lang="en"&gt;A grid battery at Cinder Quay kept 48,000 homes supplied on Monday night when the subsea cable to the mainland failed.&lt;sup&gt;&lt;a href="http://rss.example/battery-blackout#:~:text=A%20grid%20battery%20at%20Cinder%20Quay%20kept%2048%2C000%20homes%20supplied%20on%20Monday%20night%20when%20the%20subsea%20cable%20to%20the%20mainland%20failed."&gt;[1]&lt;/a&gt;&lt;/sup&gt; The battery took up the lost load in less than a second and carried it for 94 minutes, until two standby generators had started.&lt;sup&gt;&lt;a href="http://rss.example/battery-blackout#:~:text=The%20battery%20took%20up%20the%20lost%20load%20in%20less%20than%20a%20second%20and%20carried%20it%20for%2094%20minutes%2C%20until%20two%20standby%20generators%20had%20started."&gt;[1]&lt;/a&gt;&lt;/sup&gt; The grid operator suspects that a ship&amp;#39;s anchor damaged the cable during the storm.&lt;sup&gt;&lt;a href="http://rss.example/battery-blackout#:~:text=The%20grid%20operator%20suspects%20that%20a%20ship%27s%20anchor%20damaged%20the%20cable%20during%20the%20storm."&gt;[1]&lt;/a&gt;&lt;/sup&gt; A repair vessel is expected on Friday, and the work could take three weeks.&lt;sup&gt;&lt;a href="http://rss.example/battery-blackout#:~:text=A%20repair%20vessel%20is%20expected%20on%20Friday%2C%20and%20the%20work%20could%20take%20three%20weeks."&gt;[1]&lt;/a&gt;&lt;/sup&gt;&lt;/p&gt;&lt;p&gt;— The Saltmere Ledger&lt;/p&gt;&lt;/blockquote&gt;
&lt;h3 lang="en"&gt;Sources&lt;/h3&gt;
&lt;ol lang="en"&gt;
&lt;li&gt;&lt;a href="http://rss.example/battery-blackout"&gt;Cinder Quay battery keeps the lights on as subsea cable fails&lt;/a&gt; · The Saltmere Ledger&lt;/li&gt;
&lt;li&gt;&lt;a href="http://atom.example/cinder-quay-battery"&gt;Battery averts island blackout after subsea cable fault&lt;/a&gt; · Northreach Public Radio&lt;/li&gt;
&lt;/ol&gt;
&lt;/div&gt;
&lt;p&gt;&lt;small&gt;Every sentence is quoted from its source. Follow the number to read it there.&lt;/small&gt;&lt;/p&gt;
</content>
  </entry>
</feed>
