<?xml version="1.0" encoding="UTF-8"?>
<!-- A small area map, written by hand: a yard and a lane with a gate between them, and a platform to climb onto.
     Areas are where the middle of a body can be, so they stop 0.31 m short of walls and reach as far past ledges. -->
<area-map version="1">
  <object texture="cobble"><box min="0 0 -1" max="20 16 0"/></object>
  <object texture="brick"><box min="-1 -1 0" max="0 17 4"/></object>
  <object texture="brick"><box min="20 -1 0" max="21 17 4"/></object>
  <object texture="brick"><box min="0 -1 0" max="20 0 4"/></object>
  <object texture="brick"><box min="0 16 0" max="20 17 4"/></object>

  <!-- The wall between yard and lane, with its gate from x = 3 to 5. -->
  <object texture="plaster"><box min="0 10 0" max="3 11 3"/></object>
  <object texture="plaster"><box min="5 10 0" max="20 11 3"/></object>
  <object substance="wood"><box min="16 0 0" max="20 10 1"/></object>

  <entity class="team_spawn" name="stage" at="18 5 1"><key name="team" value="blue"/></entity>
  <entity class="team_spawn" name="lane-end" at="18 13.5 0"><key name="team" value="orange"/></entity>

  <area id="west-yard"><box min="0.31 0.31 0" max="8 9.69 2"/></area>
  <area id="east-yard"><box min="8 0.31 0" max="15.69 9.69 2"/></area>
  <area id="platform"><box min="15.69 0.31 1" max="19.69 9.69 3"/></area>
  <area id="gate"><box min="3.31 9.69 0" max="4.69 11.31 2"/></area>
  <area id="lane"><box min="0.31 11.31 0" max="19.69 15.69 2"/></area>

  <gateway from="west-yard" to="east-yard" action="walk"/>
  <gateway from="east-yard" to="west-yard" action="walk"/>
  <gateway from="east-yard" to="platform" action="jump"/>
  <gateway from="platform" to="east-yard" action="fall"/>
  <gateway from="west-yard" to="gate" action="walk"/>
  <gateway from="gate" to="west-yard" action="walk"/>
  <gateway from="gate" to="lane" action="walk"/>
  <gateway from="lane" to="gate" action="walk"/>
</area-map>
