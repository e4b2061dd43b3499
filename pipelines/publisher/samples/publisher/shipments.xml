<?xml version="1.0" encoding="UTF-8"?>
<Messages>
  <Message key="parcel-17">
    <Headers>
      <Header key="depot">Leeds</Header>
    </Headers>
    <Body><shipment state="packed"><kilos>2.5</kilos></shipment></Body>
  </Message>
  <Message key="parcel-18">Held at customs &amp; awaiting papers</Message>
  <Message>End of shift</Message>
</Messages>
