# The calls, documents and records are model-written and model-labelled. The businesses are invented.
#
# Each scenario is filled twice in each language, with values that are drawn at random. A record's
# fields name the slots that they take. Pages are laid out as in documents.yaml.

seed: 41
names:
  es:
    city: [Zaragoza, Málaga, Salamanca, Alicante, Córdoba, Toledo]
    shop: [Taller Cuatro Vientos, Hostal Puerta Azul, Farmacia del Olivar, Transportes Sierra Clara]
  de:
    city: [Dresden, Hannover, Freiburg, Dortmund, Rostock, Augsburg]
    shop: [Werkstatt Lindenhof, Gasthaus Blaue Brücke, Apotheke am Weiher, Spedition Silberberg]
  fr:
    city: [Grenoble, Strasbourg, Montpellier, Toulon, Dijon, Avignon]
    shop: [Garage des Quatre Vents, Auberge du Pont Bleu, Pharmacie des Oliviers, Transports Clairmont]

calls:
  - record: {city: city, check_in_date: date, price: euros}
    es: |
      Reservas, buenas tardes.
      Quisiera una habitación en su hotel de {city}.
      Muy bien. ¿Para qué día sería la llegada?
      Llego el {date}.
      Perfecto. El precio total es de {euros} euros.
    de: |
      Reservierung, guten Abend.
      Ich hätte gern ein Zimmer in Ihrem Hotel in {city}.
      Sehr gern. An welchem Tag reisen Sie an?
      Ich komme am {date}.
      Wunderbar. Der Preis beträgt insgesamt {euros} Euro.
    fr: |
      Service des réservations, bonsoir.
      Je voudrais une chambre dans votre hôtel de {city}.
      Très bien. Quel jour arrivez-vous ?
      J'arrive le {date}.
      Parfait. Le prix total est de {euros} euros.
  - record: {customer_number: code, payment_amount: euros, payment_date: date}
    es: |
      Atención al cliente. ¿Me dice su número de cliente?
      Sí, es el {code}.
      Gracias. Tiene una factura pendiente.
      Puedo pagar {euros} euros el {date}.
    de: |
      Kundendienst. Nennen Sie mir bitte Ihre Kundennummer?
      Ja, das ist die {code}.
      Danke. Bei Ihnen ist noch eine Rechnung offen.
      Ich kann {euros} Euro am {date} bezahlen.
    fr: |
      Service client. Quel est votre numéro de client ?
      Oui, c'est le {code}.
      Merci. Vous avez une facture impayée.
      Je peux payer {euros} euros le {date}.
  - record: {policy_number: code, accident_date: date, accident_city: city}
    es: |
      Seguros, departamento de siniestros.
      Tuve un accidente con el coche el {date}, en {city}.
      Lo siento mucho. ¿Tiene el número de póliza?
      Mi póliza es la {code}.
    de: |
      Versicherung, Schadenabteilung.
      Ich hatte am {date} einen Autounfall in {city}.
      Das tut mir leid. Haben Sie die Nummer der Police?
      Meine Nummer lautet {code}.
    fr: |
      Assurances, service des sinistres.
      J'ai eu un accident de voiture le {date}, à {city}.
      J'en suis désolé. Avez-vous le numéro de votre contrat ?
      Mon contrat porte le numéro {code}.
  - record: {repair_cost: euros, appointment_date: date}
    es: |
      Taller, dígame.
      ¿Cuánto cuesta cambiar los frenos?
      Serían {euros2} euros. No, perdone, son {euros} euros.
      De acuerdo. ¿Cuándo puedo ir?
      Le doy cita para el {date}.
    de: |
      Werkstatt, was kann ich für Sie tun?
      Was kostet es, die Bremsen zu wechseln?
      Das wären {euros2} Euro. Nein, Entschuldigung, es sind {euros} Euro.
      Einverstanden. Wann kann ich kommen?
      Ich gebe Ihnen einen Termin am {date}.
    fr: |
      Le garage, j'écoute.
      Combien coûte le remplacement des freins ?
      Ce serait {euros2} euros. Non, pardon, c'est {euros} euros.
      D'accord. Quand puis-je venir ?
      Je vous donne rendez-vous le {date}.
  - record: {destination: city, fare: euros, booking_code: code}
    es: |
      Venta de billetes, buenos días.
      Necesito un billete de tren para ir a {city}.
      El billete cuesta {euros} euros.
      Me lo quedo.
      Su código de reserva es {code}.
    de: |
      Fahrkartenverkauf, guten Morgen.
      Ich brauche eine Fahrkarte nach {city}.
      Die Fahrkarte kostet {euros} Euro.
      Die nehme ich.
      Ihr Buchungscode ist {code}.
    fr: |
      Vente de billets, bonjour.
      Il me faut un billet de train pour aller à {city}.
      Le billet coûte {euros} euros.
      Je le prends.
      Votre code de réservation est {code}.

documents:
  - record: {vendor: shop, amount_due: amount, due_date: date2, issue_date: date}
    es: |
      # {shop}
      Fecha de emisión: {date}
      Vencimiento: {date2}
      @ 0 1r
      Anticipo recibido | {amount2} €
      * Importe pendiente | {amount} €
    de: |
      # {shop}
      Rechnungsdatum: {date}
      Fällig am: {date2}
      @ 0 1r
      Erhaltene Anzahlung | {amount2} €
      * Offener Betrag | {amount} €
    fr: |
      # {shop}
      Date d'émission : {date}
      Échéance : {date2}
      @ 0 1r
      Acompte reçu | {amount2} €
      * Reste à payer | {amount} €
  - record: {merchant: shop, total: amount, date: date, receipt_number: code}
    es: |
      @ .5c
      # {shop}
      {city}
      @ 0 1r
      Ticket {code} | {date}
      ---
      * TOTAL | {amount} EUR
      Pago con tarjeta
    de: |
      @ .5c
      # {shop}
      {city}
      @ 0 1r
      Beleg {code} | {date}
      ---
      * SUMME | {amount} EUR
      Kartenzahlung
    fr: |
      @ .5c
      # {shop}
      {city}
      @ 0 1r
      Ticket {code} | {date}
      ---
      * TOTAL TTC | {amount} EUR
      Paiement par carte
  - record: {tracking_number: code, order_number: code2, shipping_date: date}
    es: |
      # Albarán de entrega
      {shop}
      Número de pedido: {code2}
      Número de seguimiento: {code}
      Fecha de envío: {date}
      Destino: {city}
    de: |
      # Lieferschein
      {shop}
      Bestellnummer: {code2}
      Sendungsnummer: {code}
      Versanddatum: {date}
      Ziel: {city}
    fr: |
      # Bon de livraison
      {shop}
      Numéro de commande : {code2}
      Numéro de suivi : {code}
      Date d'expédition : {date}
      Destination : {city}
  - record: {business: shop, arrival_date: date, total: amount, customer_number: code}
    es: |
      # {shop}
      Confirmación de reserva
      N.º de cliente: {code}
      Llegada: {date}
      @ 0 1r
      * Importe total | {amount} €
    de: |
      # {shop}
      Buchungsbestätigung
      Kundennummer: {code}
      Anreise: {date}
      @ 0 1r
      * Gesamtpreis | {amount} €
    fr: |
      # {shop}
      Confirmation de réservation
      N° de client : {code}
      Arrivée : {date}
      @ 0 1r
      * Montant total | {amount} €
  - record: {supplier: shop, refund_amount: amount, invoice_number: code}
    es: |
      # {shop}
      Nota de abono
      Referente a la factura {code}
      {city}, {date}
      @ 0 1r
      * Importe a devolver | {amount} €
    de: |
      # {shop}
      Gutschrift
      Zur Rechnung {code}
      {city}, {date}
      @ 0 1r
      * Erstattungsbetrag | {amount} €
    fr: |
      # {shop}
      Avoir
      Relatif à la facture {code}
      {city}, {date}
      @ 0 1r
      * Montant remboursé | {amount} €
