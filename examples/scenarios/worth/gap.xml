<?xml version="1.0" encoding="UTF-8"?>
<!-- A yard across which runs a wall, with a gap in it. -->
<area-map version="1">
  <object texture="cobble"><box min="0 0 -1" max="60 40 0"/></object>
  <object texture="brick"><box min="-1 -1 0" max="0 41 4"/></object>
  <object texture="brick"><box min="60 -1 0" max="61 41 4"/></object>
  <object texture="brick"><box min="0 -1 0" max="60 0 4"/></object>
  <object texture="brick"><box min="0 40 0" max="60 41 4"/></object>
  <object texture="brick"><box min="0 12 0" max="22 12.4 3"/></object>
  <object texture="brick"><box min="34 12 0" max="60 12.4 3"/></object>
</area-map>
