<?xml version="1.0" encoding="UTF-8"?>
<!-- A yard, and in it a house of four rooms off a corridor. -->
<area-map version="1">
  <object texture="cobble"><box min="0 0 -1" max="30 30 0"/></object>
  <object texture="brick"><box min="-1 -1 0" max="0 31 4"/></object>
  <object texture="brick"><box min="30 -1 0" max="31 31 4"/></object>
  <object texture="brick"><box min="0 -1 0" max="30 0 4"/></object>
  <object texture="brick"><box min="0 30 0" max="30 31 4"/></object>
  <object texture="plaster"><box min="12 7 0" max="26.3 7.3 3"/></object>
  <object texture="plaster"><box min="12 22 0" max="26.3 22.3 3"/></object>
  <object texture="plaster"><box min="26 7.3 0" max="26.3 22 3"/></object>
  <object texture="plaster"><box min="12 7.3 0" max="12.3 14 3"/></object>
  <object texture="plaster"><box min="12 15.2 0" max="12.3 22 3"/></object>
  <object texture="plaster"><box min="12 14 2.2" max="12.3 15.2 3"/></object>
  <object texture="plaster"><box min="12 7 3" max="26.3 22.3 3.3"/></object>
  <object texture="plaster"><box min="12.3 13.3 0" max="15 13.6 3"/></object>
  <object texture="plaster"><box min="16.2 13.3 0" max="22 13.6 3"/></object>
  <object texture="plaster"><box min="23.2 13.3 0" max="26 13.6 3"/></object>
  <object texture="plaster"><box min="15 13.3 2.2" max="16.2 13.6 3"/></object>
  <object texture="plaster"><box min="22 13.3 2.2" max="23.2 13.6 3"/></object>
  <object texture="plaster"><box min="12.3 15.6 0" max="15 15.9 3"/></object>
  <object texture="plaster"><box min="16.2 15.6 0" max="22 15.9 3"/></object>
  <object texture="plaster"><box min="23.2 15.6 0" max="26 15.9 3"/></object>
  <object texture="plaster"><box min="15 15.6 2.2" max="16.2 15.9 3"/></object>
  <object texture="plaster"><box min="22 15.6 2.2" max="23.2 15.9 3"/></object>
  <object texture="plaster"><box min="19.5 7.3 0" max="19.8 13.3 3"/></object>
  <object texture="plaster"><box min="19.5 15.9 0" max="19.8 22 3"/></object>
</area-map>
