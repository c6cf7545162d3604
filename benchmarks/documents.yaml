# The documents and records are model-written and model-labelled. The businesses are invented.
#
# In a page, "|" separates cells and "@" sets the columns as shares of the width.
# A column that ends in "r" is right-aligned. One that ends in "c" is centred.
# A line that starts with "#" is a title, with "*" is bold and with "~" is small.
# "---" is a rule, ":::" is a barcode and "===" starts a new page.
#
# In a context, <field|true|false> marks a value and its false variant.
# A "!" before the false value means that the document prints it in another role.
# Line breaks in a context become spaces. ";;" ends a line.

- file: grocery.jpg
  size: [250, 370]
  font: SansMono
  look: {photo: true, angle: 3}
  page: |
    @ .5c
    # FERNHOLLOW MARKET
    218 Orchard Road, Dayton OH
    03/14/2025 17:42  LANE 4
    ---
    @ 0 1r
    COFFEE BEANS 2LB | 18.99
    OAT MILK
    3 @ 4.29 | 12.87
    PAPER CUPS 100CT | 7.49
    DISH SOAP | 3.79
    ---
    SUBTOTAL | 43.14
    TAX | 0.85
    * TOTAL | $43.99
    CASH | 50.00
    CHANGE | 6.01
    ---
    @ .5c
    RECEIPT 0412-88731
    :::
    THANK YOU FOR SHOPPING
  json: |
    {"merchant": "Fernhollow Market", "date": "<date|2025-03-14|2025-03-19>",
    "total": <total|43.99|!50.0>, "tax": <tax|0.85|1.85>, "currency": "USD",
    "cost_centre": "CC-2040"}
  prose: |
    I bought kitchen supplies at <vendor|Fernhollow Market|Brackenby Foods> on 14 March 2025 and
    paid <total|43.99|48.99> USD in cash. That includes <quantity|three|five> cartons of oat milk.
    My last run in February came to 61.20 USD.

- file: taxi.jpg
  size: [240, 320]
  font: SansMono
  look: {faded: true, scan: true, angle: -1}
  page: |
    @ .5c
    # LANTERNWAY CABS
    Licensed taxi - Leeds
    Cab 2217   Receipt 59034
    ---
    @ 0 1r
    Date | 22/05/25
    Start | 08:14
    End | 08:47
    From | City Station
    To | Airport
    Miles | 8.6
    ---
    Fare | £27.40
    Extras | £4.00
    Tip | £3.10
    * Total | £34.50
    ---
    VISA ****6620 | APPROVED
  json: |
    vendor: <vendor|Lanternway Cabs|Kestrelgate Cars>;;
    trip date: 2025-05-22;;
    amount: <total|34.5|!27.4>;;
    tip: 3.1;;
    currency: <currency|GBP|EUR>;;
    submitted: 2025-06-02
  prose: |
    Please reimburse <total|34.50|43.50> GBP for my Lanternway Cabs ride to the airport on
    <date|May 22, 2025|May 27, 2025>. The card payment was <status|approved|declined>. It is under
    the 75 GBP limit for ground transport.

- file: consulting-invoice.pdf
  size: [595, 842]
  font: Sans
  look: {text: true, colour: "#1d4577"}
  page: |
    @ 0 1r
    # Quillmere Analytics Ltd | INVOICE
    14 Canal Wharf, Bristol BS1 6QA
    VAT no. GB 482 1197 30

    @ 0 .27 .52 .78
    ~ INVOICE NUMBER | ISSUED | DUE | YOUR ORDER
    * QA-2025-0387 | 7 April 2025 | 7 May 2025 | PO-66120

    ~ BILL TO
    Tarnwick Logistics plc
    5 Dock Lane, Hull HU1 2AB

    @ 0 .6r .8r 1r
    * Description | Qty | Rate | Amount
    ---
    Data audit (days) | 4 | 650.00 | 2,600.00
    Dashboard build (days) | 6 | 580.00 | 3,480.00
    Training workshop | 1 | 940.00 | 940.00
    ---
    @ .8r 1r
    Net | £7,020.00
    VAT at 20% | £1,404.00
    * Amount due | £8,424.00

    @ 0
    ~ Payment by bank transfer within 30 days. Please quote the invoice number.
  json: |
    {"supplier": "Quillmere Analytics Ltd", "invoice_number": "QA-2025-0387",
    "invoice_date": "<date|2025-04-07|!2025-05-07>", "currency": "GBP",
    "lines": [{"item": "Data audit", "quantity": <quantity|4|8>, "unit_price": 650},
    {"item": "Dashboard build", "quantity": 6, "unit_price": <line_price|580|530>},
    {"item": "Training workshop", "quantity": 1, "unit_price": 940}],
    "vat": 1404.0, "total": 8424.0, "approval_limit": 10000, "ledger_id": "AP-77215"}
  prose: |
    Quillmere Analytics sent invoice <number|QA-2025-0387|QA-2025-0837> for
    <total|8424|!7020> GBP, including <tax|1404|1440> GBP of VAT. It is due on 2025-05-07.
    Please book it to cost centre 5130.

- file: car-rental.pdf
  size: [612, 792]
  font: Serif
  look: {scan: true, angle: 1.4}
  page: |
    @ .5c
    # Pinecrag Car Rental
    Calgary Airport, Alberta
    * Final rental statement
    ---
    @ 0 .2 .54 .76
    Agreement: | RA-7741902 | Vehicle: | Midsize SUV
    Picked up: | Aug 11, 2025 | Odometer out: | 21,408 km
    Returned: | Aug 15, 2025 | Odometer in: | 22,031 km
    ---
    @ 0 .55r .77r 1r
    * Charge | Units | Rate | Amount
    Daily rental | 4 | 72.00 | 288.00
    Damage waiver | 4 | 24.50 | 98.00
    Refuelling | 1 | 41.60 | 41.60
    Airport fee | 1 | 35.00 | 35.00
    ---
    @ .55 1r
    Subtotal | 462.60
    GST 5% | 23.13
    * Total charges (CAD) | 485.73
    Paid by card | 485.73
    Balance | 0.00

    @ 0
    The security deposit of $300.00 has been released.
  json: |
    {"vendor": "Pinecrag Car Rental", "agreement": "<number|RA-7741902|RA-7747902>",
    "pickup_date": "2025-08-11", "return_date": "2025-08-15",
    "daily_rate": <line_price|72.0|!24.5>, "tax": 23.13, "total": 485.73,
    "currency": "<currency|CAD|USD>", "trip_id": "T-20931"}
  prose: |
    I returned the SUV to Pinecrag Car Rental on <date|15 August 2025|!11 August 2025>. The bill
    came to <total|485.73|458.73> CAD and is <status|paid in full|still unpaid>. I filed the claim
    on 3 September 2025.

- file: phone-bill.pdf
  size: [595, 842]
  font: Sans
  look: {text: true, colour: "#6a2373"}
  page: |
    @ 0 1r
    # Wrenlink Mobile | Tax invoice
    PO Box 910, Melbourne VIC 3001

    @ 0 .3
    Customer | Saltbush Surveying Pty Ltd
    Account number | 8830 1274
    Bill number | WM-40918826
    Issue date | 18 Sep 2025
    ---
    * Account summary
    @ 0 1r
    Previous bill | $198.40
    Payment received 29 Aug 2025 | -$198.40
    New charges (see page 2) | See overleaf
    ---
    ~ All amounts are in Australian dollars. | Page 1 of 2
    ===
    @ 0 .6r .8r 1r
    # Your charges
    * Service | Qty | Each | Amount
    ---
    Business plan 40 GB | 3 | $55.00 | $165.00
    Roaming day pass | 5 | $9.00 | $45.00
    International calls | | | $14.00
    ---
    @ .5 1r
    Charges before GST | $224.00
    GST | $22.40
    * Total to pay | $246.40
    Pay by | 2 Oct 2025

    @ 1r
    ~ Page 2 of 2
  json: |
    {"carrier": "<vendor|Wrenlink Mobile|!Saltbush Surveying>", "bill_number": "WM-40918826",
    "issued": "2025-09-18", "due": "<date|2025-10-02|2025-10-20>", "gst": <tax|22.4|24.6>,
    "amount_due": 246.4, "currency": "AUD", "gl_account": "6410"}
  prose: |
    The Wrenlink Mobile bill of September 18 asks for <total|246.40|!198.40>
    <currency|AUD|NZD>. It includes <quantity|5|7> roaming day passes at 9 dollars each. Our
    monthly phone budget is 275 dollars.

- file: parcel-label.png
  size: [300, 340]
  font: Sans
  look: {scan: true, turn: 90}
  page: |
    @ 0 1r
    # SWIFTMOOR | 2-DAY
    ---
    ~ FROM
    Alderpoint Instruments
    90 Mill Street, Reno NV 89501
    ~ SHIP TO
    * COBALT RIDGE LABS
    * 4410 HARBOR AVE
    * TACOMA WA 98402
    ---
    @ 0 .4 .75
    ~ SHIP DATE | WEIGHT | PIECES
    09 JUN 2025 | 12.4 LB | 2
    ---
    @ .5c
    :::
    * TRACKING # SM 4829 1057 3364
    REF: ORD-551872
    POSTAGE PAID
  json: |
    {"carrier": "Swiftmoor", "tracking_number": "<number|SM482910573364|SM482910578364>",
    "sender": "<vendor|Alderpoint Instruments|!Cobalt Ridge Labs>", "ship_date": "2025-06-09",
    "weight_lb": 12.4, "pieces": <quantity|2|6>, "ticket_id": "CS-10448"}
  prose: |
    Your order left with <vendor|Swiftmoor|Parcelhawk> on <date|June 9, 2025|June 16, 2025>, bound
    for Tacoma. The tracking number is <number|SM482910573364|!ORD-551872>. We have noted this
    under support case 30917.

- file: order-confirmation.png
  size: [440, 390]
  font: Sans
  look: {colour: "#12715b"}
  page: |
    @ 0 1r
    # Deskfinch | Orders
    ---
    * Thanks, your order is confirmed
    @ 0 .36 .72
    ~ Order number | Placed on | Status
    DF-208-44917 | Nov 3, 2025 | Processing
    ---
    @ 0 .7r 1r
    Monitor arm, dual | Qty 2 | $178.00
    USB-C dock | Qty 1 | $139.50
    Cable tray | Qty 4 | $63.80
    ---
    @ .45 1r
    Items | $381.30
    Shipping | $12.95
    Sales tax | $30.50
    * Order total | US$424.75
    ---
    @ 0
    Estimated delivery: Nov 10, 2025
  json: |
    {"store": "Deskfinch", "order_id": "DF-208-44917", "ordered": "2025-11-03",
    "status": "<status|processing|delivered>", "items": [
    {"name": "Dual monitor arm", "quantity": <quantity|2|!4>, "amount": 178},
    {"name": "USB-C dock", "quantity": 1, "amount": <line_price|139.5|159.5>},
    {"name": "Cable tray", "quantity": 4, "amount": 63.8}], "total": 424.75,
    "currency": "USD", "requisition": "REQ-9012"}
  prose: |
    Deskfinch has <status|confirmed|cancelled> order <number|DF-208-44917|DF-208-49417>, placed on
    3 November 2025. The total is 424.75 USD with <tax|30.50|!12.95> USD of sales tax. That leaves
    1,150 USD in the equipment budget.

- file: pharmacy.png
  size: [250, 330]
  font: SansMono
  look: {scan: true, turn: 180, angle: 0.8}
  page: |
    @ .5c
    # Thistledown Pharmacy
    6 Quay Street, Galway
    ---
    @ 0 1r
    No. 771-20465 | 28-01-2025

    2 x First aid kit | 39.90
    3 x Hand gel 500ml | 14.85
    1 x Burn dressing | 6.75
    ---
    * TO PAY | €61.50
    Debit card | €61.50

    @ 0 .6r 1r
    VAT rate | Net | VAT
    23% | 50.00 | 11.50
    ---
    @ .5c
    SALE COMPLETED
    Returns until 27-02-2025
  json: |
    | vendor | date | total | VAT | currency | cost centre |;;
    |---|---|---|---|---|---|;;
    | Thistledown Pharmacy | <date|2025-01-28|2025-01-23> | <total|61.5|67.5> | <tax|11.5|!14.85> |
    EUR | FAC-310 |
  prose: |
    On 28 January 2025 I picked up <quantity|two|four> first aid kits and some hand gel at
    <vendor|Thistledown Pharmacy|Marshlight Chemists>. I paid 61.50 <currency|EUR|GBP> by debit
    card. Purchases below 150 need no approval.

- file: rechnung.pdf
  size: [595, 842]
  font: Sans
  look: {text: true, colour: "#8a2b1c"}
  page: |
    @ 1r
    # Moosbrück Bürotechnik GmbH
    Am Speicher 12, 34117 Kassel

    @ 0 .56 1r
    Nordhalde Planung AG | Rechnungsnr. | RE-2025-1164
    Wiesenweg 8 | Rechnungsdatum | 17.02.2025
    37073 Göttingen | Lieferdatum | 13.02.2025
    | Kundennr. | K-30582

    # Rechnung
    @ 0 .08 .6r .8r 1r
    * Pos. | Bezeichnung | Menge | Einzelpreis | Gesamt
    ---
    1 | Laserdrucker LX 400 | 2 | 624,00 € | 1.248,00 €
    2 | Toner schwarz | 6 | 78,50 € | 471,00 €
    3 | Einrichtung vor Ort | 1 | 145,00 € | 145,00 €
    ---
    @ .52 1r
    Nettobetrag | 1.864,00 €
    zzgl. 19 % USt. | 354,16 €
    * Rechnungsbetrag | 2.218,16 €

    @ 0
    Zahlbar ohne Abzug bis zum 19.03.2025.
  json: |
    {"vendor": "Moosbrück Bürotechnik GmbH", "invoice_number": "<number|RE-2025-1164|!K-30582>",
    "invoice_date": "2025-02-17", "lines": [
    {"description": "Laser printer LX 400", "quantity": 2, "amount": <line_price|1248.0|1284.0>},
    {"description": "Black toner", "quantity": 6, "amount": 471.0},
    {"description": "On-site setup", "quantity": 1, "amount": 145.0}], "net": 1864.0,
    "tax": 354.16, "gross": <total|2218.16|2278.16>, "currency": "EUR", "cost_centre": "4470"}
  prose: |
    Moosbrück Bürotechnik billed us 2,218.16 EUR on <date|February 17, 2025|!February 13, 2025>,
    of which <tax|354.16|345.16> EUR is VAT. The toner costs <line_price|78.50|87.50> EUR apiece.
    Their January invoice was for 912.30 EUR.

- file: tankbeleg.jpg
  size: [250, 350]
  font: SansMono
  look: {photo: true, angle: -5}
  page: |
    @ .5c
    # Tankhof Erlengrund
    Seestrasse 41, 8820 Wädenswil
    ---
    @ 0 1r
    Beleg-Nr. | 6093/218
    24.07.2025 | 06:58 Uhr

    Diesel Säule 3
    42.00 l x 1.85 | 77.70
    Scheibenreiniger | 9.90
    2 x Kaffee à 4.20 | 8.40
    ---
    * Total CHF | 96.00
    Bar | 100.00
    Rückgeld | 4.00

    inkl. MWST 8.1 % | 7.19
    ---
    @ .5c
    Danke und gute Fahrt
  json: |
    {"merchant": "<vendor|Tankhof Erlengrund|Autohof Birkenfurt>", "date": "2025-07-24",
    "litres": 42, "total": 96, "vat": <tax|7.19|7.91>, "currency": "<currency|CHF|EUR>",
    "fleet_id": "VAN-17", "submitted_on": "2025-08-01"}
  prose: |
    I put <quantity|42|48> litres of diesel in the van at Tankhof Erlengrund on
    <date|24 July 2025|24 June 2025>. With screenwash and coffee the total was
    <total|96|!100> CHF. Please charge project 8815.

- file: lieferschein.pdf
  size: [595, 600]
  font: Serif
  look: {scan: true, angle: -2}
  page: |
    @ 0 1r
    # Falkenried Verpackung KG | Lieferschein
    Hafenring 27, 28197 Bremen

    Empfänger: Uferlicht Versand GmbH
    Lagerstraße 3, 49074 Osnabrück

    @ 0 .27 .52 .76
    ~ Lieferschein-Nr. | Lieferdatum | Bestellung | Bestellt am
    * LS-884213 | 21. Oktober 2025 | B-57106 | 14. Oktober 2025
    ---
    @ 0 .16 .78r 1r
    * Art.-Nr. | Artikel | Bestellt | Geliefert
    10442 | Faltkarton 400 x 300 | 1.500 | 1.500
    20817 | Packband braun | 240 | 180
    30965 | Stretchfolie | 36 | 36
    ---
    @ 0
    * Status: Teillieferung
    Die Restmenge wird nachgeliefert.
    Sendungsnummer: 7305 9918 4426
  json: |
    {"supplier": "Falkenried Verpackung KG", "delivery_note": "<number|LS-884213|LS-884273>",
    "delivered_on": "2025-10-21", "status": "<status|partial delivery|complete delivery>",
    "received": [{"item": "Folding boxes", "quantity": 1500},
    {"item": "Packing tape", "quantity": <quantity|180|!240>},
    {"item": "Stretch film", "quantity": 36}], "goods_receipt_id": "GR-60031"}
  prose: |
    <vendor|Falkenried Verpackung|Steinmoos Kartonagen> delivered <quantity|1,500|1,200> folding
    boxes on 2025-10-21, but only part of the tape. The tracking number is
    <number|730599184426|730599814426>. We put the goods in bay 52.

- file: fahrkarte.png
  size: [500, 270]
  font: Sans
  look: {colour: "#a31626"}
  page: |
    @ 0 1r
    # Flussaue-Express Bahn | Fahrkarte
    ---
    @ 0 .27 .54 .8
    ~ Von | Nach | Reisetag | Abfahrt
    * Leipzig Hbf | Nürnberg Hbf | 16.12.2025 | 07:48
    ~ Klasse | Reisende | Gekauft am | Auftrag
    2 | 3 Erwachsene | 27.11.2025 | X7K4M9
    ---
    @ 0 .42r .54 1r
    Fahrpreis | 149,70 € | Gesamtpreis | 165,30 €
    Reservierung | 15,60 € | darin 7 % MwSt. | 10,81 €
    * Bezahlt
    :::
  json: |
    operator: Flussaue-Express Bahn;;
    route: Leipzig to Nuremberg;;
    travel date: <date|2025-12-16|!2025-11-27>;;
    total: 165.3;;
    currency: <currency|EUR|CHF>;;
    payment status: <status|paid|refunded>;;
    travel request: TR-5520
  prose: |
    I booked the train from Leipzig for three adults on December 16, 2025, under reference
    <number|X7K4M9|X7R4P2>. It cost <total|165.30|185.30> EUR, of which the seat reservations were
    <line_price|15.60|18.90> EUR. The hotel, at 327 EUR, will be claimed separately.

- file: facture.pdf
  size: [595, 842]
  font: Serif
  look: {text: true, colour: "#24504f"}
  page: |
    @ 0 1r
    # Imprimerie Clairsaule SARL
    18 rue des Tanneurs, 44000 Nantes

    | Client : Éditions Ventebrume
    | 7 quai du Port, 56000 Vannes

    * Facture n° F25-00762 | Nantes, le 26 mars 2025
    Devis n° D25-00418

    @ 0 .58r .79r 1r
    * Désignation | Qté | P.U. HT | Montant HT
    ---
    Catalogue 48 pages | 500 | 3,40 € | 1 700,00 €
    Affiche A2 | 80 | 2,75 € | 220,00 €
    Mise en page | 1 | 390,00 € | 390,00 €
    ---
    @ .12c .37c .62c .87c
    * Total HT | TVA 20 % | Total TTC | Échéance
    2 310,00 € | 462,00 € | 2 772,00 € | 25/04/2025
    ---
    @ 0
    * Facture acquittée le 31/03/2025 par virement.
    ~ Indemnité forfaitaire pour frais de recouvrement en cas de retard : 40 €.
  json: |
    {"invoice": {"number": "F25-00762", "date": "2025-03-26",
    "issuer": "<vendor|Imprimerie Clairsaule|!Éditions Ventebrume>"},
    "amounts": {"net": 2310.0, "vat": <tax|462.0|426.0>, "total": 2772.0, "currency": "EUR"},
    "status": "<status|paid|overdue>", "vendor_id": "V-00391", "approval_limit": 5000}
  prose: |
    Invoice <number|F25-00762|F25-00726> from Imprimerie Clairsaule covers 500 catalogues at
    <line_price|3.40|!2.75> EUR each, plus posters and layout. The total with tax is
    <total|2,772|2,972> EUR. It belongs to campaign MK-114.

- file: restaurant.jpg
  size: [260, 360]
  font: SansMono
  look: {photo: true, angle: 6}
  page: |
    @ .5c
    # Bistrot Sorbelune
    23 rue du Marché, 69002 Lyon
    Table 12 - 4 couverts
    Le 19/06/2025 à 13h41
    ---
    @ 0 .08 1r
    4 | Menu du jour | 98,00
    2 | Eau gazeuse | 11,00
    3 | Tarte au citron | 22,50
    4 | Café | 10,40
    ---
    @ 0 1r
    Total HT | 129,00
    TVA 10 % | 12,90
    * TOTAL TTC | 141,90 €
    Carte bancaire | 141,90 €
    ---
    @ .5c
    Ticket n° 004871
    Merci de votre visite
  json: |
    {"restaurant": "Bistrot Sorbelune", "date": "<date|2025-06-19|2024-06-19>", "guests": 4,
    "total": <total|141.9|!129.0>, "tax": 12.9, "currency": "<currency|EUR|USD>",
    "limit_per_head": 45}
  prose: |
    We had a client lunch for four at <vendor|Bistrot Sorbelune|Brasserie Orvelande> in Lyon on
    June 19. I paid 141.90 EUR, including <tax|12.90|14.19> EUR of VAT, and the set menus made up
    <line_price|98|89> EUR of that. I submitted the expense on July 8.

- file: hotel.pdf
  size: [595, 620]
  font: Sans
  look: {scan: true, angle: 0.7}
  page: |
    @ .5c
    # Hôtel des Brumes Dorées
    9 boulevard de la Plage, 33120 Arcachon

    @ 0 .2 .56 .76
    Note n° | H-31958 | Chambre | 214
    Arrivée | 15 sept. 2025 | Départ | 18 sept. 2025
    Société | Orvanne Conseil
    ---
    @ 0 .56r .78r 1r
    * Prestation | Quantité | Prix | Total TTC
    Nuitée | 3 | 132,00 | 396,00
    Petit-déjeuner | 2 | 16,50 | 33,00
    Taxe de séjour | 3 | 2,30 | 6,90
    ---
    @ .5 1r
    * Total TTC | 435,90 €
    dont TVA 10 % | 39,00 €
    Acompte versé | 120,00 €
    * Reste à payer | 315,90 €

    @ 0
    Solde en attente de règlement.
  json: |
    | field | value |;;
    |---|---|;;
    | hotel | Hôtel des Brumes Dorées |;;
    | check-in | 2025-09-15 |;;
    | check-out | <date|2025-09-18|2025-09-20> |;;
    | nightly rate | <line_price|132.0|152.0> |;;
    | total | <total|435.9|!315.9> |;;
    | currency | EUR |;;
    | expense report | ER-7706 |
  prose: |
    I stayed <quantity|three|five> nights at the Hôtel des Brumes Dorées from 15 September 2025.
    The bill is 435.90 <currency|EUR|CHF>, and the balance of 315.90 is
    <status|still outstanding|already settled>. Our cap is 160 a night.

- file: quincaillerie.jpg
  size: [280, 370]
  font: Sans
  look: {photo: true, angle: -2}
  page: |
    @ .5c
    # Quincaillerie Boréclair
    560, rue du Moulin, Rimouski (Québec)
    @ 0 1r
    Facture 92-60417 | 13 mai 2025
    ---
    @ 0 .66r 1r
    * Article | Qté | Montant
    Perceuse sans fil | 1 | 149,00 $
    Boîte de vis | 6 | 51,00 $
    Gants de travail | 2 | 24,00 $
    ---
    @ 0 1r
    Sous-total | 224,00 $
    TPS 5 % | 11,20 $
    TVQ 9,975 % | 22,34 $
    * Total (CAD) | 257,54 $
    ---
    @ .5c
    * TRANSACTION APPROUVÉE
    Autorisation 083512
    :::
  json: |
    {"vendor": "Quincaillerie Boréclair", "invoice_no": "<number|92-60417|92-60471>",
    "date": "2025-05-13", "gst": <tax|11.2|!22.34>, "qst": 22.34, "total": 257.54,
    "currency": "CAD", "payment": "<status|approved|declined>", "work_order": "WO-3388"}
  prose: |
    I bought a cordless drill for <line_price|149|194> dollars, screws and gloves at
    <vendor|Quincaillerie Boréclair|Outillage Norvallon> on May 13, 2025. The total was 257.54
    <currency|CAD|EUR>. Last month's repair supplies cost 88.15.
