# Seeds for word_classes.py. They are model-labelled, from a language model's general knowledge.
capitalized:
  SURNAME: >-
    Trump Obama Putin Merkel Clinton Bush Macron Hitler Stalin Lenin Einstein Mozart Shakespeare Messi Ronaldo Johnson
    Smith Williams Brown Jones Miller Wilson Anderson Thompson Kennedy Churchill Darwin Newton Freud Marx Kant Picasso
    Beethoven Bach Gandhi Modi Erdoğan Erdogan Assad Netanyahu Sarkozy Hollande Berlusconi Renzi Rajoy Sánchez García
    González Rodríguez Fernández López Martínez Pérez Silva Müller Schmidt Hansen Jensen Nielsen Andersen Andersson
    Johansson Orbán Tusk Zeman Juncker Federer Nadal Mourinho Neymar Bieber Zuckerberg Maduro Chávez Mandela Путин
    Путина Трамп Трампа Обама Медведев Сталин Ленин Пушкин Порошенко Янукович Лукашенко Иванов Меркель Назарбаев
  PLACE: >-
    Europe Europa Africa Asia America California Texas Florida Bavaria Siberia Balkan Alaska Himalaya Manhattan Sahara
    Europe Euroopan Suomessa Helsingin Helsingissä Saksan Venäjän Hrvatskoj Zagrebu Srbije Evropi Slovensku Praze Polsce
    Warszawie Budapesten Magyarországon Latvijā Latvijas Rīgā Lietuvos Eestis Norges Danmarks Sveriges USA Москве Москвы
    России Украины Европы Европе США Германии Китая Крыму Ελλάδα Αθήνα România Türkiye İstanbul Bilboko Nafarroako
  ORGANIZATION: >-
    Google Microsoft Apple Samsung Sony Nokia Toyota Honda BMW Mercedes Volkswagen Ford Audi Intel IBM Amazon Huawei
    Siemens Philips Nike Adidas Boeing Airbus Reuters BBC CNN AFP NATO UNESCO UNICEF FIFA UEFA NASA FBI CIA EU ONU OECD
    IMF WHO SPD CDU PSOE HDZ SDP AKP CHP PKK PSD NRK YLE Chelsea Arsenal Juventus Bayern Ajax Dinamo Galatasaray Hamas
    Taliban Vodafone Telenor Ryanair IKEA Disney Harvard Yahoo Renault Volvo Fiat Nissan Lenovo Газпром НАТО ООН ЕС МВД
    ФСБ ТАСС РИА ОБСЕ МВФ Динамо Bloomberg Guardian Sberbank Benfica
  PRODUCT: >-
    Windows Android iPhone iPad Linux Xbox PlayStation Photoshop Excel Firefox Chrome Galaxy Bluetooth WordPress Java
    JavaScript PHP HTML Bitcoin Minecraft Pokémon Skype WhatsApp Instagram Gmail Ubuntu Viagra PDF USB DVD GPS LED SMS
  NATIONALITY: >-
    American British English French German Russian Chinese Japanese Spanish Italian Indian European African Asian Arab
    Canadian Australian Mexican Irish Dutch Swedish Polish Turkish Greek Korean Israeli Iranian Muslim Islamic Catholic
    Jewish Americans Muslims Deutsche Deutschen Englisch Français Nederlandse Dansk Danske Norsk Norske Svenska Türk
    Türkçe İngilizce Alman Rus Magyar Slovenská Slovenskej Hrvatski Česká Polskiej Español Brasileiro Российской Русский
  DATE_WORD: >-
    Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March April June July September October
    November December Christmas Easter Montag Freitag Sonntag Januar Februar Oktober Dezember Ocak Şubat Nisan Mayıs
    Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık Pazartesi Janeiro Fevereiro Outubro Dezembro Enero Januari
lower-case:
  PERSON_NOUN: >-
    president minister director chairman professor doctor coach manager leader mayor senator governor king queen prince
    bishop writer author singer actor artist player journalist lawyer judge secretary spokesman captain friend brother
    sister wife daughter colleague presidente ministro diretor deputado senador prefeito treinador escritor alcalde
    président ministre directeur maire direktør formand præsident borgmester leder ordfører statsminister forfatter
    trener ordförande presidentti puheenjohtaja toimitusjohtaja johtaja professori ministeri predsjednik ministar
    premijer direktor gradonačelnik prezident predseda riaditeľ primátor tréner prezydent prezes elnök miniszterelnök
    igazgató polgármester prezidents vadītājs direktors ministrs priekšsēdētājs başkanı yazar oyuncu президент
    президента министр глава директор председатель губернатор писатель профессор депутат актер πρόεδρος preşedintele
    presidente zuzendari lehendakari idazle alkate jokalari pan pani herr señor gospodin господин
  BODY_NOUN: >-
    company corporation firm bank party ministry university institute agency committee council commission association
    federation union club team government parliament court police army foundation organization newspaper school
    empresa partido universidade ministério banco clube associação conselho comissão governo société entreprise parti
    selskab selskabet selskapet partiet firmaet avisen företaget universitet yhtiö yritys yliopiston puolue yhdistys
    hallitus stranka stranke tvrtka ministarstvo vijeće udruga banka agencija spoločnosť strana univerzita ministerstvo
    spółka partia párt cég egyetem bizottság uzņēmums partija ministrija biedrība padome şirketi partisi kulübü
    компания компании партия партии министерство банк университет комитет совет агентство газета суд корпорации
    εταιρεία compania enpresa elkarte talde alderdi batzorde
  PLACE_NOUN: >-
    city town village river lake island mountain street road region province district county country valley coast
    square airport bay cidade rua ilha bairro região praia avenida ciudad calle provincia ville rue région byen kommune
    gate øya staden kaupunki kaupungin kylä alueella saari grad grada gradu ulici otoku selo rijeke županije mesto
    meste obci ulice okres kraj miasta wieś város község megye utca pilsēta novada ielā pagasta şehir ilçe köy mahalle
    şehri bölgesi город города городе области район района улице село остров реки края πόλη oraş hiri herri kale
  SPEECH_VERB: >-
    said says told added explained stated announced wrote noted argued disse afirmou diz explicou dijo afirmó explicó
    sagte sagt erklärte déclaré explique siger sagde fortæller mener sier forteller säger sanoo kertoo sanoi totesi
    toteaa rekao kazao izjavio istaknuo rekla povedal uviedol dodal hovorí řekl uvedl powiedział mondta sacīja norādīja
    teica stāsta dedi söyledi belirtti заявил сказал отметил сообщил рассказал подчеркнул заявила δήλωσε declarat esan
  PLACE_ADJECTIVE: >-
    brasileiro português americano europeu francês alemão español francés europeo français américain européenne deutsche
    amerikanischen danske norske svenske tyske amerikanske britiske franske russiske svenska suomalainen suomalaisen
    hrvatski hrvatske američki europske srpski slovenský slovenskej české americký německé polski amerykański magyar
    német amerikai orosz latviešu krievu российский российской американский русский украинской немецкий ελληνική
  WORK_NOUN: >-
    film movie book novel album song series festival championship tournament award prize war conference exhibition
    filme livro romance álbum canção campeonato prémio guerra película filmen boken bogen serien festivalen elokuva kirja
    albumi sarja knjiga roman pjesma prvenstvo nagrada kniha könyv regény filma grāmata filmi albümü şarkı dizisi romanı
    фильм книга роман альбом песня сериал фестиваль чемпионат премии войны liburu lehiaketa txapelketa
