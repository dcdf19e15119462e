//! Types, directives and text that a program reads are neither sent nor rewritten.

use super::expect_fixes;
use crate::support::{Sandbox, assert_has};

/// As `expect_fixes`, and the model is asked to translate exactly what stands in `«»`.
fn expect_only_prose_is_sent(sources: &[(&str, &str)]) {
    let sandbox = expect_fixes("translate", sources);
    let marked = sources.iter().flat_map(|(_, source)| source.split(['«', '»']).skip(1).step_by(2));
    let prose: Vec<_> = marked.collect();
    let seen = sandbox.server.seen();
    for line in seen.lines().filter_map(|line| line.strip_prefix("Give the English meaning of \""))
    {
        let sent = line.rsplit_once("\" (").unwrap().0;
        assert!(prose.contains(&sent), "{sent:?} was sent");
    }
}

#[test]
fn the_type_in_a_doc_tag_stays() {
    let php = "<?php
/**
 * @return Facture «la facture du client»
 * @return facture «qui est envoyée au client»
 * @return Échéance «la date du paiement»
 * @return Facture | Avoir «le document du client»
 * @return callable(Facture $f): Montant «le calcul de la somme»
 * @return array<int, Facture> «les factures du client»
 * @return «le total de la commande»
 * @param Facture $facture «la facture du client»
 * @param Facture & Payable ...$lignes «les lignes de la commande»
 * @param Facture «la facture du client»
 * @var Commande «en cours de livraison»
 * @throws Erreur «si le panier est vide»
 * @var $f Facture «la facture du client»
 * @param int nombre «le nombre de lignes»
 * @return
 *     Facture la facture du client
 *
 * «Calcule le total de la commande.» @return Facture la facture du client
 * @property-read Facture $facture la facture du client
 */
";
    let script = "/**
 * @param {Facture} facture - «la facture du client»
 * @param {(ligne: Ligne) => Montant} [calcul=somme] «le calcul de la somme»
 * @param Facture facture «la facture du client»
 * @param prixTotal «le prix de la commande»
 * @returns Montant «le total de la commande»
 * @returns «Renvoie le total de la commande»
 * @type {Facture} «la facture du client»
 * @type Liste des factures du client
 */
";
    let java = "/**\n * @param <T> «le type de la valeur»\n * @return «La facture du client»\n */\nclass A {}\n";
    let yard = "# @param facture [Facture, nil] «la facture du client»
# @param [Array<Ligne>] lignes «les lignes de la commande»
# @option options [Montant] :remise la remise du client
# @raise [Erreur] «si le panier est vide»
# @return [Montant] «le total de la commande»
";
    expect_only_prose_is_sent(&[
        ("a.php", php),
        ("a.js", script),
        ("A.java", java),
        ("a.rb", yard),
    ]);
}

#[test]
fn the_types_in_a_python_docstring_stay() {
    let sphinx = r#""""
:param Facture facture: «la facture du client»
:type facture: Facture ou liste de Facture,
    avec la valeur par défaut
:returns: Montant -- «le total de la commande»
:return: Facture «la facture du client»
:rtype: liste de Montant

@type facture: liste des factures du client
"""
#: «Le taux de la remise du client»
"#;
    let google = r#""""
Attributes:
    Remise: «La remise du client.»
Returns:
    Facture ou Avoir: «Le document du client.»
Raises:
    Erreur: «Si le panier est vide.»

Yields:
Facture: «La facture du client.»

Returns: Facture: «La facture du client.»
"""
"#;
    let numpy = r#""""
Parameters
----------
lignes, remises : liste de Ligne, par défaut vide
    «Les lignes de la commande.»

Returns
-------
liste de Facture
    «Les factures du client.»

Notes
-----
«Le total est calculé à la fin.»
"""
"#;
    expect_only_prose_is_sent(&[("a.py", sphinx), ("b.py", google), ("c.py", numpy)]);
}

#[test]
fn a_comment_that_is_a_type_stays() {
    let ruby = "# «Calcule le montant de la commande»
#: (String nom, Ligne la_ligne) -> Montant
def a; end
#: (Facture facture,
#|  Remise remise du client) -> Montant
def b; end
# @rbs facture: Facture -- la facture du client
# @rbs!
#   type facture = Facture | Avoir
#
#   def le_total: (Commande la commande) -> Montant
total = 0 #: Montant de la commande
";
    let flow = "function a(b /*: Liste des factures */) {}\n/*:: type Facture = le montant de la commande */\n";
    let python = "a = []  # type: Liste de la commande\n";
    expect_only_prose_is_sent(&[("a.rb", ruby), ("a.js", flow), ("a.py", python)]);
}

#[test]
fn a_directive_after_the_prose_stays() {
    let python = [
        " # pragma: no cover",
        " #noqa",
        " noqa: E501",
        " # type: ignore[misc]",
        " # outil: inconnu",
        " (nosec)",
    ];
    let script = [
        " // falls through",
        ", falls through",
        " - FALLTHROUGH",
        " eslint-disable-line",
        " NOSONAR",
        " (intentional fall through)",
        " @ts-ignore",
        " gitleaks:allow",
        " //$NON-NLS-1$",
        "\n// falls through",
        "\n// no default",
    ];
    let python =
        python.map(|tail| format!("go()  # «on ne passe jamais par ici»{tail}\n")).concat();
    let script = script.map(|tail| format!("// «on passe au cas suivant»{tail}\ngo();\n")).concat();
    let wrapped = "# «on ne passe jamais» # pragma: no cover\n# «par cette branche du code»\n";
    let settings = "/* global\n   panier, commande, la liste des clients */\n";
    expect_only_prose_is_sent(&[
        ("a.py", &python),
        ("a.js", &script),
        ("b.py", wrapped),
        ("b.js", settings),
    ]);
}

#[test]
fn the_arguments_of_an_annotation_stay_up_to_its_last_bracket() {
    let php = r#"<?php
/**
 * «Renvoie la liste des commandes.»
 *
 * @OA\Get(
 *     description="Liste les commandes du client :)
 *
 * Les commandes sont triées par date.
 * @todo la suite de la description
 *
 * Les autres sont dans la corbeille.",
 *     @OA\Response(response=200)
 * )
 *
 * La réponse est mise en cache. @Cache(raison="pour
 *
 * ne pas charger la base de données")
 *
 * «Le client doit être connecté.»
 */
"#;
    expect_only_prose_is_sent(&[("a.php", php)]);
}

#[test]
fn yaml_and_toml_in_a_comment_stay() {
    let yaml = "/**\n * «Renvoie la liste des commandes.»\n * ---\n * summary: la liste des commandes\n *\n * description: >\n \
        * Toutes les commandes du client\n */\n";
    let undivided = "\"\"\"«Renvoie la liste des commandes.»\n\nresponses:\n  200:\n    description: La liste des commandes\n\"\"\"\n";
    let script =
        "# /// script\n# nom de la commande du client\n# ///\n# «On charge le panier du client»\n";
    expect_only_prose_is_sent(&[("a.js", yaml), ("a.py", undivided), ("b.py", script)]);
}

#[test]
fn a_docstring_that_the_program_reads_stays() {
    // `§` stands for a French docstring that has to stay.
    let sources = [
        (
            "a.py",
            "§\nparser = ArgumentParser(description=__doc__)\ndef a():\n    \"\"\"«Calcule le total du panier.»\"\"\"\n",
        ),
        (
            "b.py",
            "def a():\n    §\ndef b():\n    \"\"\"«Calcule le total du panier.»\"\"\"\nprint(a.__doc__)\n",
        ),
        (
            "c.py",
            "class A(Exception):\n    §\n    def __str__(self):\n        return self.__doc__\n",
        ),
        (
            "d.py",
            "@cli.command()\ndef a():\n    §\n    # «On charge le panier»\n@unknown\ndef b():\n    §\n",
        ),
        (
            "e.py",
            "import typer\ndef a():\n    §\ndef b():\n    \"\"\"«Calcule le total du panier.»\"\"\"\ntyper.run(a)\n",
        ),
        (
            "f.py",
            "class A(cmd.Cmd):\n    def do_it(self):\n        §\nclass B(BaseModel):\n    §\n",
        ),
        ("g.py", "def a():\n    §\nprint(inspect.getdoc(a))\n"),
        ("h.py", "import fire\nclass A:\n    def b(self):\n        §\n"),
        (
            "i.py",
            "def a():\n    \"\"\"Liste les commandes.\n    ---\n    tags:\n      - les commandes du client\n    \"\"\"\n",
        ),
        (
            "j.py",
            "@functools.cache\n@login_required\n@app.route('/')\ndef a():\n    \"\"\"«Calcule le total du panier.»\"\"\"\n",
        ),
    ];
    let sources = sources.map(|(path, source)| {
        (path, source.replace('§', "\"\"\"Affiche la liste des commandes.\"\"\""))
    });
    expect_only_prose_is_sent(&sources.each_ref().map(|(path, source)| (*path, &**source)));
}

#[test]
fn a_doc_comment_that_a_macro_or_a_generator_reads_stays() {
    let rust = "//! «Les commandes du client.»

/// Les erreurs de la commande.
#[derive(Debug, displaydoc::Display)]
enum Failure {
    /// le panier est vide pour {0}
    Empty(u8),
}
#[cfg_attr(feature = \"cli\", derive(clap::Parser))]
/// Affiche la liste des commandes.
struct Line {
    // «On garde la valeur du client»
    /// Le nom du fichier à lire.
    #[arg(long)]
    file: String,
}
/// Renvoie la liste des commandes.
#[utoipa::path(get)]
fn list() {}
/// «Le panier du client.»
#[derive(Clone, serde::Serialize)]
#[serde(default)]
struct Cart {
    /// «Le total de la commande.»
    total: u8,
}
";
    let go =
        "package a\n\n// La liste des commandes du client.\n// swagger:model\ntype A struct{}\n";
    let php = "<?php\n/** Affiche la liste des commandes. */\nfunction a($r) { echo $r->getDocComment(); } // «On lit le texte»\n";
    expect_only_prose_is_sent(&[("a.rs", rust), ("a.go", go), ("a.php", php)]);
}

#[test]
fn no_docstring_is_added_where_the_program_would_print_it() {
    let python = "@click.command()\ndef run():\n    go()\n";
    let rust = "#[derive(Parser)]\npub struct Line { a: u8 }\n»»/// Runs it all.\n#[derive(Debug)]\npub struct Cart { a: u8 }\n";
    let output = expect_fixes("docstring", &[("a.py", python), ("a.rs", rust)]).run("--fix .");
    assert_has(
        &output.stderr,
        "a.py, a.rs: skipped: line 2, since the program may read or print it",
    );
}

#[test]
fn a_notice_stays() {
    let script = "/*! Panier, la bibliothèque des commandes */\n\n/* Écrit pour la boutique (c) 2020 */\n\n\
        /** @preserve\n\nLa bibliothèque des commandes */\n\n/* «On charge le panier» */\n";
    expect_only_prose_is_sent(&[("a.js", script), ("a.rs", "/*! «Les commandes du client» */\n")]);
}

#[test]
fn foreign_text_that_stays_is_never_passed_over_in_silence() {
    let sandbox = Sandbox::new();
    let click = "def _run():\n    \"\"\"Shows the orders.\n\n    \\b\n    Affiche la liste des commandes du client.\n    \"\"\"\n";
    sandbox.write("a.py", click);
    let output = sandbox.run("--fix a.py");
    assert_has(
        &output.stdout,
        "a.py:5:5: translate: the comment is not in English, but the program may read or print it",
    );
    assert_has(&output.stderr, "a.py: skipped: line 5, since the program may read or print it");
    assert_eq!((output.status, &*sandbox.read("a.py")), (1, click));

    sandbox.write(
        "b.js",
        "/*! La bibliothèque des commandes */\n\n/** @Api(text=\"La liste des commandes\") */\n",
    );
    let note =
        "b.js: skipped: lines 1, 3, since its foreign text is a notice, a directive, code or data";
    assert_has(&sandbox.run("--fix b.js").stderr, note);
    assert_eq!(sandbox.run("--fix --only docstring b.js").stderr, "");
    sandbox.commit("Start");
    sandbox.write("b.js", sandbox.read("b.js") + "go();\n");
    assert_eq!(sandbox.run("--fix --diff").stderr, "");
}

#[test]
fn the_directive_of_an_unknown_tool_stays_before_its_reason() {
    let lines = [
        "#nosec G304 -- le chemin est vérifié",
        "+optional «le champ est facultatif pour le client»",
        "Stryker disable next-line all: «la valeur ne change pas le résultat»",
        "deepcode ignore Sqli: «la valeur est vérifiée plus haut»",
        "sourcery skip: extract-method «car la fonction est courte»",
        "CPD-OFF «le code est copié de la version précédente»",
        "CPD-ON «reprise de la recherche des copies»",
        "grcov-excl-start «on ne peut pas tester la branche»",
        "language=SQL «pour la coloration dans les éditeurs»",
        "SUPPRESS CHECKSTYLE MagicNumber «la valeur est imposée par la loi»",
        "coverage: ignore «la branche ne peut pas être testée»",
        "keep-sorted start «les lignes sont triées par le script»",
        "clang-format off «pour garder la forme du tableau»",
        "unknowntool R12 -- «la valeur est vérifiée plus haut»",
        "shellcheck disable=SC2086 «la valeur est vérifiée plus haut»",
        "cppcheck-suppress nullPointer «la valeur est vérifiée plus haut»",
        "NOCHECK «la valeur est vérifiée plus haut»",
        "ANCHOR: exemple de la facture",
        "«on ajoute la valeur dans le panier»\n// +optional",
        "«on ajoute la valeur dans le panier»\n// CPD-OFF «le code est copié de la version précédente»",
    ];
    expect_only_prose_is_sent(&[(
        "a.js",
        &lines.map(|line| format!("// {line}\ngo();\n")).concat(),
    )]);
}

#[test]
fn a_header_of_keys_and_values_stays() {
    let pattern = "<?php
/**
 * Title: Bannière de la page d'accueil avec une image
 * Slug: boutique/banniere
 * Description: Une grande image pour la page
 *   et un bouton pour la commande
 * Categories: mise en avant
 *
 * «Affiche la bannière de la boutique.»
 */

/* Theme Name: Le thème de la boutique */
";
    let script = "// title: La liste des commandes\n// layout: page\n\n// Title: La liste des commandes\n// Description: Pour le client\n";
    let prose = "// Note: «le panier est vide au début»\n// Returns: «le total de la commande»\n\n\
        // price: «le prix de la commande»\n// rate: «le taux de la remise»\n";
    expect_only_prose_is_sent(&[("a.php", pattern), ("a.js", script), ("b.js", prose)]);
}

#[test]
fn the_docstring_of_a_function_that_is_handed_to_a_framework_stays() {
    let stays = "def lister():\n    \"\"\"Renvoie la liste des factures.\"\"\"\n";
    let goes = "def lister():\n    \"\"\"«Renvoie la liste des factures.»\"\"\"\n";
    let method =
        "class A:\n    def lister(self):\n        \"\"\"Renvoie la liste des factures.\"\"\"\n";
    let sources = [
        ("a.py", format!("{stays}router.add_api_route('/f', lister)\n")),
        ("b.py", format!("{stays}Agent(tools=[lister])\n")),
        ("c.py", format!("{stays}app.get('/f')(lister)\n")),
        (
            "d.py",
            format!(
                "{method}    def start(self):\n        self.router.add(endpoint=self.lister)\n"
            ),
        ),
        (
            "e.py",
            format!(
                "{goes}sorted(a, key=lister)\nshow(lister(), lister=1)\nthreading.Thread(target=lister)\n"
            ),
        ),
    ];
    expect_only_prose_is_sent(&sources.each_ref().map(|(path, source)| (*path, &**source)));
}
