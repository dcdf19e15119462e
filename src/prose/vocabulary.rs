//! What is known about each language that is written in Latin letters.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use super::HumanLanguage::{self, *};

pub(super) const LATIN: [HumanLanguage; 7] =
    [English, French, Spanish, German, Italian, Portuguese, Dutch];

/// The commonest words of each of [`LATIN`]. Letter statistics say little about words this short.
const COMMON_WORDS: [&str; 7] = [
    "the of and to in is it that for on with as be this are or not by from an at if we but can \
     will has have was no so do does all any when which then than only should must into its use \
     used get set new out up there they you these those may need each other also here because \
     before after about been were what how our me my per",
    "le la les un une des du de et est en que qui dans pour pas sur au aux avec ce cette ces se \
     si ou il elle on ne par plus sont son sa ses mais nous vous tout tous toutes être etre fait \
     faire deja déjà ici sinon selon sans entre lors quand puis donc doit peut avant apres après \
     chaque aucun aucune leur comme depuis vers qu où non nom jour jours mois taux cas fin mise \
     soit afin car",
    "el la los las un una unos de del y en que es por para con no se su sus al lo como más mas \
     pero si este esta estos estas hay ser son cuando todo todos todas cada sin sobre entre desde \
     hasta antes aquí aqui ya está solo",
    "der die das den dem des ein eine einen einer einem und ist nicht mit von zu zum zur auf für \
     fuer im in wird werden wenn sich auch als an aus bei nach oder sind nur noch alle wir es sie \
     wie vor hier kein keine muss kann soll dann ob ab über bis neu neue neuen gibt hat",
    "il lo la le gli un una uno di del della dei delle degli dello che per con non si se da dal \
     dalla nel nella al alla ai sono come più questo questa in ma anche tutti tutte ogni quando \
     viene essere solo sul sulla tra ed dell nell prima dopo qui",
    "os as um uma de do da dos das em no na nos nas que para por com não nao se ao aos ou mais \
     mas como este esta esse essa isso foi ser são sao quando todos todas cada sem sobre pelo \
     pela aqui já está caso",
    "de het een en van in is dat op te voor met niet aan er om ook als bij of naar uit dan nog \
     wordt worden zijn deze dit die we wij moet kan geen alle hier wel maar door heeft naam \
     nieuwe",
];

/// Words of comments whose letters alone would pass for another language's.
const TELLING_WORDS: [&str; 7] = [
    "password username filename integer integers discard scalar scalars negative infinite \
     recursion prevent algorithm invalid valid increment decrement prefix suffix persistent \
     asynchronous reverse reverses parentheses renderer resolver handler helper helpers parser \
     enqueue dequeue consume deprecate deprecated domain column columns database delimiter \
     separator toggle preload paging ligature lossless browser metadata disk stream theme \
     homepage textarea codepoint fallthrough semaphore concurrency locale latest legacy",
    "calcul calcule calculer calculs ajout ajoute ajouter supprime supprimer verifie verifier \
     recupere recuperer recuperation retourne retourner renvoie affiche afficher affichage \
     charger chargement cree creer initialiser liste tableau fichier fichiers ligne lignes champ \
     champs valeur valeurs nombre montant prix utilisateur utilisateurs erreur erreurs requete \
     reponse resultat donnees parametre parametres fonction methode classe objet chaine boucle \
     tri trier filtre filtrer recherche envoi envoie envoyer sauvegarde enregistre gestion \
     traitement connexion panier commande produit produits facture remise annee vide actif \
     inactif nouveau nouvelle ancien premier dernier debut voir exemple defaut arrondi somme \
     annuler valider modifie formulaire bouton titre adresse obligatoire facultatif inutile \
     temporaire provisoire constructeur mot passe",
    "calcula calcular obtiene obtener devuelve crea crear guarda guardar elimina eliminar busca \
     buscar valida validar usuario usuarios archivo datos lista valor precio fecha nombre \
     consulta ejemplo nuevo nueva carga",
    "berechnen berechnet laden speichern pruefen erstellen holen setzen senden starten benutzer \
     datei daten liste wert werte preis datum fehler anzahl summe eingabe ausgabe beispiel leer \
     zeile seite ergebnis anzeigen",
    "calcola restituisce ritorna crea salva elimina cerca verifica controlla carica aggiorna \
     utente utenti dati lista valore prezzo nome errore esempio nuovo nuova totale",
    "calcula calcular retorna cria criar salva salvar busca buscar verifica valida validar \
     atualiza carrega usuario arquivo dados lista valor preco nome erro exemplo novo nova senha",
    "bereken berekent ophalen opslaan laden maak controleer verwijder gebruiker bestand gegevens \
     lijst waarde prijs datum fout aantal totaal voorbeeld leeg",
];

/// Words that programmers write in every language, and that say nothing about the sentence around
/// them.
const JARGON: &str = "todo fixme xxx hack note nb etc eg ie vs id ids api url uri html css js json \
    xml sql http php init config param params arg args var vars val int bool str string null nil \
    none true false const enum struct impl func fn def util utils lib src dev prod env auth admin \
    meta data info debug async sync regex regexp min max len idx num tmp temp ui ux db io os ok \
    div span img svg dom ref refs prop props attr attrs ctx ctor via facto lorem ipsum foo bar baz \
    qux ad hoc alias aliases schema media menu video audio logo icon sans serif mono unicode ascii \
    utf mime diff repo cli ansi lambda mutex tuple vec iter eval exec elem non post cookie cookies \
    cache nonce plugin plugins charset permalink ajax backend frontend uuid uuids blog token \
    tokens script socket pixel gzip email login logout parm identifier unique initialise";

/// For each listed word, the bits of the languages that have it. Jargon has them all.
static LISTED: LazyLock<HashMap<&str, u8>> = LazyLock::new(|| {
    let mut listed: HashMap<_, u8> =
        JARGON.split_ascii_whitespace().map(|word| (word, 0x7F)).collect();
    for (index, words) in COMMON_WORDS.iter().enumerate().chain(TELLING_WORDS.iter().enumerate()) {
        for word in words.split_ascii_whitespace() {
            *listed.entry(word).or_default() |= 1 << index;
        }
    }
    listed
});

/// Lingua's tables: how likely each letter is after the four before it, as a logarithm.
static LETTER_TABLES: LazyLock<[fst::Map<&[u8]>; 7]> = LazyLock::new(|| {
    [
        lingua_english_language_model::ENGLISH_MODELS_DIRECTORY,
        lingua_french_language_model::FRENCH_MODELS_DIRECTORY,
        lingua_spanish_language_model::SPANISH_MODELS_DIRECTORY,
        lingua_german_language_model::GERMAN_MODELS_DIRECTORY,
        lingua_italian_language_model::ITALIAN_MODELS_DIRECTORY,
        lingua_portuguese_language_model::PORTUGUESE_MODELS_DIRECTORY,
        lingua_dutch_language_model::DUTCH_MODELS_DIRECTORY,
    ]
    .map(|folder| {
        let table = folder.get_file("ngrams.fst").expect("lingua ships this file");
        fst::Map::new(table.contents()).expect("a valid table")
    })
});

/// Which of [`LATIN`] list a lower-case word, if any does.
pub(super) fn listed_in(word: &str) -> Option<[bool; 7]> {
    LISTED.get(word).map(|bits| std::array::from_fn(|index| bits & (1 << index) != 0))
}

/// The logarithm of how likely a lower-case word's letters are in each of [`LATIN`].
pub(super) fn likelihoods(word: &str) -> [f64; 7] {
    const MAX_REMEMBERED: usize = 10_000;
    thread_local! {
        // A project's comments repeat their words, and a word costs dozens of look-ups.
        static KNOWN: RefCell<HashMap<String, [f64; 7]>> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| {
        if known.len() == MAX_REMEMBERED {
            known.clear();
        }
        *known.entry(word.to_owned()).or_insert_with(|| look_up(word))
    })
}

fn look_up(word: &str) -> [f64; 7] {
    const BACK_OFF: f64 = -1.5;
    const UNSEEN: f64 = -14.0;
    let bounds: Vec<_> =
        word.char_indices().map(|(offset, _)| offset).chain([word.len()]).collect();
    LETTER_TABLES.each_ref().map(|table| {
        let letter = |end: usize| {
            let mut contexts = (end.saturating_sub(5)..end).enumerate();
            let known = |(dropped, start)| {
                Some(
                    f64::from_bits(table.get(&word[bounds[start]..bounds[end]])?)
                        + BACK_OFF * dropped as f64,
                )
            };
            contexts.find_map(known).unwrap_or(UNSEEN)
        };
        (1..bounds.len()).map(letter).sum()
    })
}
