<?xml version='1.0' encoding='utf-8'?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
  <id>urn:uuid:486daf1e-2ae9-5b7f-a160-61444ff3cb95</id>
  <title>Coast Daily</title>
  <subtitle>Tidal, wind and solar power, batteries and the electricity grid</subtitle>
  <updated>2027-01-02T12:21:44Z</updated>
  <author>
    <name>Coast Daily</name>
  </author>
  <generator>Nightdesk</generator>
  <link rel="self" type="application/atom+xml" href="feed.xml"/>
  <link rel="alternate" type="text/html" href="index.html"/>
  <entry>
    <id>urn:uuid:5b10e6f4-f081-5c40-9143-f4553398707b</id>
    <title>Coast Daily · 1 January 2027</title>
    <published>2027-01-02T12:21:44Z</published>
    <updated>2027-01-02T12:21:44Z</updated>
    <link rel="alternate" type="text/html" href="2027-01-01.html"/>
    <summary>Tidal turbines in Skerry Sound begin generating · Battery averts island blackout after subsea cable fault</summary>
    <content type="html">&lt;ul&gt;
&lt;li lang="en" dir="auto"&gt;Tidal turbines in Skerry Sound begin generating&lt;/li&gt;
&lt;li lang="en" dir="auto"&gt;Battery averts island blackout after subsea cable fault&lt;/li&gt;
&lt;/ul&gt;
&lt;div lang="en" dir="auto"&gt;
&lt;h2&gt;Tidal turbines in Skerry Sound begin generating&lt;/h2&gt;
&lt;blockquote&gt;&lt;p lang="en"&gt;Tidal turbines on the seabed of Skerry Sound have begun generating electricity for the grid, Tidewright Energy said on Tuesday.&lt;sup&gt;&lt;a href="http://atom.example/skerry-sound-turbines#:~:text=Tidal%20turbines%20on%20the%20seabed%20of%20Skerry%20Sound%20have%20begun%20generating%20electricity%20for%20the%20grid%2C%20Tidewright%20Energy%20said%20on%20Tuesday."&gt;[1]&lt;/a&gt;&lt;/sup&gt; The array will have sixteen turbines and a capacity of 32 megawatts when it is complete.&lt;sup&gt;&lt;a href="http://atom.example/skerry-sound-turbines#:~:text=The%20array%20will%20have%20sixteen%20turbines%20and%20a%20capacity%20of%2032%20megawatts%20when%20it%20is%20complete."&gt;[1]&lt;/a&gt;&lt;/sup&gt; The project cost 140 million crowns, a fifth more than its budget, after two winters of storms delayed the cable laying.&lt;sup&gt;&lt;a href="http://atom.example/skerry-sound-turbines#:~:text=The%20project%20cost%20140%20million%20crowns%2C%20a%20fifth%20more%20than%20its%20budget%2C%20after%20two%20winters%20of%20storms%20delayed%20the%20cable%20laying."&gt;[1]&lt;/a&gt;&lt;/sup&gt;&lt;/p&gt;&lt;p&gt;— Northreach Public Radio · 1 January 2027&lt;/p&gt;&lt;/blockquote&gt;
&lt;h3 lang="en"&gt;Sources&lt;/h3&gt;
&lt;ol lang="en"&gt;
&lt;li&gt;&lt;a href="http://atom.example/skerry-sound-turbines"&gt;Tidal turbines in Skerry Sound begin generating&lt;/a&gt; · Northreach Public Radio · 1 January 2027&lt;/li&gt;
&lt;li&gt;&lt;a href="http://json.example/first-power-at-skerry-sound"&gt;First power flows from the Skerry Sound tidal turbines&lt;/a&gt; · Grid and Harbour Weekly · 1 January 2027&lt;/li&gt;
&lt;li&gt;&lt;a href="http://rss.example/tidal-array"&gt;Skerry Sound tidal array sends its first power to the grid&lt;/a&gt; · The Saltmere Ledger · 1 January 2027&lt;/li&gt;
&lt;/ol&gt;
&lt;/div&gt;
&lt;div lang="en" dir="auto"&gt;
&lt;h2&gt;Battery averts island blackout after subsea cable fault&lt;/h2&gt;
&lt;blockquote&gt;&lt;p lang="en"&gt;The Cinder Quay battery prevented a blackout across the islands on Monday night after a fault on the subsea cable from the mainland.&lt;sup&gt;&lt;a href="http://atom.example/cinder-quay-battery#:~:text=The%20Cinder%20Quay%20battery%20prevented%20a%20blackout%20across%20the%20islands%20on%20Monday%20night%20after%20a%20fault%20on%20the%20subsea%20cable%20from%20the%20mainland."&gt;[1]&lt;/a&gt;&lt;/sup&gt; The grid operator said that the battery supplied 48,000 homes for 94 minutes.&lt;sup&gt;&lt;a href="http://atom.example/cinder-quay-battery#:~:text=The%20grid%20operator%20said%20that%20the%20battery%20supplied%2048%2C000%20homes%20for%2094%20minutes."&gt;[1]&lt;/a&gt;&lt;/sup&gt; The last cable fault, eight years ago, left the islands without power for eleven hours.&lt;sup&gt;&lt;a href="http://atom.example/cinder-quay-battery#:~:text=The%20last%20cable%20fault%2C%20eight%20years%20ago%2C%20left%20the%20islands%20without%20power%20for%20eleven%20hours."&gt;[1]&lt;/a&gt;&lt;/sup&gt;&lt;/p&gt;&lt;p&gt;— Northreach Public Radio · 1 January 2027&lt;/p&gt;&lt;/blockquote&gt;
&lt;h3 lang="en"&gt;Sources&lt;/h3&gt;
&lt;ol lang="en"&gt;
&lt;li&gt;&lt;a href="http://atom.example/cinder-quay-battery"&gt;Battery averts island blackout after subsea cable fault&lt;/a&gt; · Northreach Public Radio · 1 January 2027&lt;/li&gt;
&lt;li&gt;&lt;a href="http://rss.example/battery-blackout"&gt;Cinder Quay battery keeps the lights on as subsea cable fails&lt;/a&gt; · The Saltmere Ledger · 1 January 2027&lt;/li&gt;
&lt;/ol&gt;
&lt;/div&gt;
&lt;p&gt;&lt;small&gt;Every sentence is quoted from its source. Follow the number to read it there.&lt;/small&gt;&lt;/p&gt;
</content>
  </entry>
</feed>
