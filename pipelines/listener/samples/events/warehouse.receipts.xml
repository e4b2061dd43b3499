<Receipt order="1001"><Line sku="A-100" quantity="12"/></Receipt>
