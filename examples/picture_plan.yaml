# A made-up shop, for the picture of the status page. `reached` is how far each task is taken.
cart:
  title: Cart
  goal: a shopper can fill a cart and see what it costs
  criteria: {cart-lines: A cart survives a reload, cart-totals: Totals are exact to the cent}
  tasks:
    money: {title: Money as whole cents, reached: done, rules: [adding never rounds, two currencies do not mix]}
    catalog: {title: Read the product catalog, reached: done, rules: [an unknown product is an error]}
    cart-lines: {title: Add and remove lines, after: [catalog], reached: done, rules: [a quantity is at least one]}
    cart-totals: {title: Sum a cart, after: [money, cart-lines], reached: done, rules: [an empty cart costs nothing]}
checkout:
  title: Checkout
  goal: a shopper pays the right price, once
  criteria:
    tax: Tax is right in every region that we ship to
    card-payment: A card is charged exactly once
    order-mail: Each order is confirmed by mail
  tasks:
    price: {title: Price an order, after: [cart-totals], reached: done, rules: [halves round to even]}
    address: {title: Check an address, reached: done, rules: [a postcode fits its country]}
    tax: {title: Tax by region, after: [price, address], reached: risk, rules: [tax is on the discounted price]}
    shipping: {title: Shipping rates, after: [address], reached: done, rules: [heavy parcels cost more]}
    coupons:
      title: Apply coupons
      after: [price]
      reached: red
      rules: [a coupon is used only once, a discount never exceeds the price, an expired coupon is refused]
    card-payment: {title: Charge a card, after: [tax, shipping], reached: green, rules: [a retry charges nothing more]}
    order-mail: {title: Confirm an order by mail, after: [card-payment], reached: planned, rules: [one mail is sent]}
    invoice: {title: Write the invoice, after: [card-payment, coupons], reached: planned, rules: [numbers have no gaps]}
accounts:
  title: Accounts
  goal: a shopper can come back to an order
  criteria: {sign-in: A shopper can sign in, order-history: Past orders can be found}
  tasks:
    sign-up: {title: Open an account, reached: done, rules: [an address has one account]}
    sign-in: {title: Sign in by link, after: [sign-up], reached: done, rules: [a link works once]}
    saved-cart: {title: Keep a cart between visits, after: [sign-in], reached: gated-lane, rules: [carts are merged]}
    order-history: {title: List past orders, after: [sign-in], reached: lane, rules: [the newest comes first]}
    erase-account: {title: Erase an account, after: [order-history], reached: planned, rules: [invoices are kept]}
search:
  title: Search
  goal: a shopper finds a product by its name
  criteria: {search-typos: A typing slip still finds the product}
  tasks:
    search-index: {title: Index the catalog, after: [catalog], reached: done, rules: [case is ignored]}
    search-typos: {title: Forgive one wrong letter, after: [search-index], reached: lane, rules: [exact hits come first]}
    search-filters: {title: Filter by price, after: [search-index], reached: planned, rules: [both limits count]}
