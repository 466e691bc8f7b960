<invoice number="INV-7" issued="2026-03-01" due="2026-03-31" total="30.30">
  <line item="Coffee" quantity="3" price="0.10"/>
  <line item="Jeep to the crater" quantity="1" price="30"/>
</invoice>
