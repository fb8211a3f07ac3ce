//! The schema, completions and man pages.

use raylume::scene::Preset;

use crate::cli::Desk;
use crate::random_scene::Dice;

/// Prints the scene files that the schema finds fault with.
const VALIDATE: &str = r#"/usr/bin/python3 -c '
import glob, json, jsonschema, tomllib
schema = json.load(open("schema.json"))
jsonschema.Draft7Validator.check_schema(schema)
for name in sorted(glob.glob("*.toml")):
    if not jsonschema.Draft7Validator(schema).is_valid(tomllib.load(open(name, "rb"))):
        print(name)
'"#;

#[test]
fn the_schema_takes_sound_scenes_and_no_others() {
    let desk = Desk::new();
    desk.put("schema.json", &desk.run("schema"));
    Preset::ALL.iter().for_each(|preset| desk.put(&format!("{}.toml", preset.name), preset.text));
    (0..40).for_each(|seed| desk.put(&format!("seed-{seed}.toml"), &Dice::new(seed).scene().to_toml()));
    desk.run("init template.toml");
    desk.run("init data.toml --from water.xyz --set models.0.legend.title=t --set models.0.types.H.color=#102030");
    let wrong = [
        "camera.fvo = 3",
        "render.samples = 1.5",
        "render.tonemap = 'filmic'",
        "[[spheres]]",
        "[[lights]]\ntype = 'sun'",
        "sky.color = [1, 1]",
        "materials.a.preset = 'wood'",
        "[[models]]\nfile = 'a.xyz'\nfilters = [{ colum = 'x' }]",
    ];
    wrong.iter().enumerate().for_each(|(index, text)| desk.put(&format!("wrong-{index}.toml"), text));
    assert_eq!(
        desk.script(VALIDATE),
        (0..wrong.len()).map(|index| format!("wrong-{index}.toml\n")).collect::<String>()
    );
    assert_eq!(desk.json("schema")["properties"]["camera"]["properties"]["fov"]["default"], 45);
}

#[test]
fn bash_completes_options_and_their_values() {
    let complete = r#"source <(raylume completions bash)
        COMP_WORDS=(raylume render --preset gl) COMP_CWORD=3; _raylume raylume gl --preset; echo "${COMPREPLY[@]}""#;
    assert_eq!(Desk::new().script(complete), "glass\n");
}

#[test]
fn there_is_a_man_page_for_each_command() {
    let desk = Desk::new();
    assert!(desk.run("man").contains(".TH raylume 1"));
    desk.run("man --into .");
    assert!(String::from_utf8(desk.read("raylume-render.1")).unwrap().contains(r"\-\-turntable"));
}
