# What `rulenerc init` puts into the templates beside this file, for each language that has a recognizer.
# The sentences are invented and model-labelled, and are written as a grammar's examples are.
#
#   firm       an invented name for the project's list, in its dictionary form
#   listed     a sentence with that name, inflected if the language does so
#   rule       a pattern for the names of ships, and `ship` is a sentence for it
#   shipped    sentences whose names the shipped recognizer finds
#
# English has the tutorial's grammar and lists, in `en/`, so it needs only sentences.
en:
  listed: She joined the [Royal Society]ORG .
  shipped:
    - Yesterday [Mary Johnson]PER flew to [Germany]LOC .
    - The next meeting will be held in [Chicago]LOC .
eu:
  firm: Ogi Urdin
  listed: Nire ahizpa [Ogi Urdineko]ORG langilea da .
  rule: name > [lower in {"itsasontzia", "itsasontziak"}]
  ship: Gaur goizean [Kaioa]SHIP itsasontzia portura iritsi da .
  shipped:
    - Atzo [Mikel Etxeberria]PER etxera itzuli zen .
    - Hurrengo bilera [Bilbon]LOC izango da .
hu:
  firm: Kék Cipó
  listed: A nővérem a [Kék Cipónál]ORG dolgozik .
  rule: name > "nevű hajó"
  ship: Ma megérkezett a [Sirály]SHIP nevű hajó .
  shipped:
    - Tegnap [Kovács János]PER hazautazott .
    - A következő találkozót [Budapesten]LOC tartják .
fi:
  firm: Sininen Limppu
  listed: Siskoni on töissä [Sinisessä Limpussa]ORG .
  rule: '[lower in {"alus", "purjelaiva"}] < name'
  ship: Tänään purjelaiva [Lokki]SHIP saapui satamaan .
  shipped:
    - Eilen [Matti Virtanen]PER matkusti [Saksaan]LOC .
    - Seuraava kokous pidetään [Helsingissä]LOC .
lv:
  firm: Zilais Klaips
  listed: Mana māsa strādā [Zilajā Klaipā]ORG .
  rule: '[lower in {"kuģis", "burinieks"}] < name'
  ship: Šodien ostā ienāca kuģis [Kaija]SHIP .
  shipped:
    - Vakar [Jānis Bērziņš]PER devās uz [Vāciju]LOC .
    - Nākamā tikšanās notiks [Rīgā]LOC .
sk:
  firm: Modrý Bochník
  listed: Moja sestra pracuje v [Modrom Bochníku]ORG .
  rule: '[lower in {"loď", "plachetnica"}] < name'
  ship: Dnes do prístavu priplávala loď [Čajka]SHIP .
  shipped:
    - Včera [Peter Novák]PER odcestoval do [Nemecka]LOC .
    - Ďalšie stretnutie bude v [Bratislave]LOC .
hr:
  firm: Plavi Kruh
  listed: Moja sestra radi u [Plavom Kruhu]ORG .
  rule: '[lower in {"brod", "jedrenjak"}] < name'
  ship: Danas je u luku uplovio brod [Galeb]SHIP .
  shipped:
    - Jučer je [Ivan Horvat]PER otputovao u [Njemačku]LOC .
    - Sljedeći sastanak održat će se u [Zagrebu]LOC .
ru:
  firm: Синий Каравай
  listed: Моя сестра работает в [Синем Каравае]ORG .
  rule: '[lower in {"теплоход", "парусник"}] "«"? < name'
  ship: Сегодня утром пришёл теплоход [Чайка]SHIP .
  shipped:
    - Вчера [Иван Петров]PER уехал в [Германию]LOC .
    - Следующая встреча пройдёт в [Москве]LOC .
tr:
  firm: Mavi Somun
  listed: Ablam yıllardır [Mavi Somun'da]ORG çalışıyor .
  rule: name > "adlı gemi"
  ship: Bu sabah [Martı]SHIP adlı gemi limana geldi .
  shipped:
    - Geçen hafta [Mehmet Yılmaz]PER eve döndü .
    - Bir sonraki toplantı [Ankara'da]LOC yapılacak .
da:
  firm: Blå Krumme
  listed: Min søster er [Blå Krummes]ORG nye chef .
  rule: '[lower in {"skibet", "færgen"}] < name'
  ship: I dag kom skibet [Mågen]SHIP i havn .
  shipped:
    - I går rejste [Lars Jensen]PER til [Tyskland]LOC .
    - Det næste møde holdes i [København]LOC .
nb:
  firm: Blå Skorpe
  listed: Søsteren min er [Blå Skorpes]ORG nye sjef .
  rule: '[lower in {"skipet", "fergen"}] < name'
  ship: I dag kom skipet [Måken]SHIP til havn .
  shipped:
    - I går reiste [Kari Hansen]PER til [Tyskland]LOC .
    - Det neste møtet holdes i [Bergen]LOC .
pt:
  firm: Broa Azul
  listed: A minha irmã trabalha na [Broa Azul]ORG .
  rule: '[lower in {"navio", "veleiro"}] < name'
  ship: Hoje o navio [Gaivota]SHIP chegou ao porto .
  shipped:
    - Ontem , [João Silva]PER viajou para a [Alemanha]LOC .
    - A próxima reunião será em [Lisboa]LOC .
