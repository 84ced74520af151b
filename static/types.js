// What the server sends and takes. This module holds types only, and is never loaded.

/** @typedef {Record<string, unknown[]>} When */
/** @typedef {Record<string, any>} Values */

/**
 * @typedef {object} Role
 * @property {string} name
 * @property {string} label
 * @property {"first" | "rest" | "apart"} place
 * @property {number} most
 * @property {string | null} needs a capability, such as "vision"
 * @property {When} when
 * @property {Record<string, string>} characters
 */

/**
 * @typedef {object} Setting
 * @property {string} name
 * @property {string} label
 * @property {"choice" | "number" | "decimal" | "share" | "switch" | "text" | "model" | "lines"
 *   | "pairs" | "names" | "numbers"} kind
 * @property {any} default
 * @property {string} help
 * @property {Record<string, string>} choices
 * @property {number} least
 * @property {number} most 0 is no upper limit
 * @property {When} when
 * @property {boolean} with_chain
 * @property {string} needs it is shown only while this other one is set
 * @property {string} blank what leaving it empty stands for
 * @property {"usual" | "team" | "folded" | "never"} shown
 * @property {boolean} starts_on a switch that is on at first, whatever its default
 */

/** @typedef {Record<"run" | "seat" | "harness" | "speed", Setting[]>} Declared */

/**
 * @typedef {object} Mode
 * @property {string} name
 * @property {string} title
 * @property {string} about
 * @property {Role[]} roles
 * @property {Setting[]} settings
 * @property {{name: string, prompt: string, settings: Values}[]} presets
 * @property {string} prompt_label
 * @property {boolean} prompt_needed
 * @property {number} photos
 * @property {boolean} scored
 * @property {boolean} checks_answers against the expected ones
 * @property {boolean} takes_files
 * @property {boolean} has_tab false for a mode that only a suite can give a task
 */

/**
 * One that can't be run has an `error`, and whichever of the rest are known.
 * @typedef {object} Suite
 * @property {string} id
 * @property {string} name
 * @property {string} [about]
 * @property {number} [cases]
 * @property {string | null} [mode]
 * @property {boolean} [photos]
 * @property {boolean} [folders] of files to work on
 * @property {boolean} [ungraded] it has no expected answers
 * @property {string[]} [warnings]
 * @property {Record<string, number>} [checks] how many cases use each
 * @property {{id: string, prompt: string, check: string}[]} [preview] the first cases
 * @property {Values} [settings] of its mode, that follow from a sheet
 * @property {string} [error]
 * @property {Choices} [choices] this and the rest are only of the user's own suites
 * @property {{name: string, first: string, use?: string}[]} [columns]
 * @property {string} [template] in force, whether chosen or worked out
 * @property {string[]} [expected] likewise
 * @property {string | null} [sheet] likewise
 * @property {string[]} [sheets]
 * @property {string[]} [labels]
 * @property {Prompt[]} [prompts] the first cases, in full
 * @property {string[]} [missing] files that it names
 * @property {string[]} [unused_files] files that it doesn't
 * @property {Omit<Suite, "id">} [with_own_check] a sheet that lacks an expected column, read without one
 */

/**
 * The user's choices for a sheet. Those that are null or empty are inferred.
 * @typedef {{template: string | null, expected: string[], sheet: string | null}} Choices
 */

/**
 * @typedef {object} Prompt
 * @property {string} id
 * @property {string} system
 * @property {string} prompt
 * @property {number} not_shown characters at the end of a very long one
 * @property {string[]} photos
 * @property {string} check
 */

/**
 * @typedef {object} Model
 * @property {string} name
 * @property {string} server
 * @property {number | null} size
 * @property {string | null} quantization
 * @property {string | null} parameter_size
 * @property {string | null} family
 * @property {string[]} capabilities
 * @property {number | null} temperature
 * @property {number | null} max_context
 * @property {string[]} think_choices
 * @property {Record<string, string>} refused why it can't take a seat's option, by the option's name
 * @property {boolean} slow its server says that it always thinks
 * @property {boolean} ocr
 * @property {Record<string, Record<string, string | null>>} unsuited by mode, then by role
 */

/**
 * @typedef {object} Installed
 * @property {Model[]} models
 * @property {{model: string, size: number | null}[]} loaded
 * @property {Record<string, {local: boolean}>} servers
 * @property {Record<string, string[]>} default_chains
 * @property {number | null} memory
 * @property {string[]} errors
 */

/**
 * @typedef {object} Seat
 * @property {string} model
 * @property {number | "default"} temperature
 * @property {string} [name]
 * @property {string} [persona]
 * @property {string} [voice]
 * @property {Values} [options] its own settings, when it has any
 */

/**
 * What the user has set up in one tab.
 * @typedef {object} Draft
 * @property {Seat[] | null} chain null follows the mode's default
 * @property {Seat} apart without a model, the largest in the chain takes it
 * @property {Values} settings
 * @property {string} prompt
 * @property {Values} options what every mode takes, such as the rule
 */

/** @typedef {[string, Record<string, string>, ...any[]]} ViewElement */
/** @typedef {string | ViewElement} ViewNode */
/** @typedef {[number[], ViewElement]} Change */

/**
 * @typedef {object} Update
 * @property {string} status
 * @property {boolean} ended
 * @property {string | null} waiting
 * @property {boolean} stopping
 * @property {boolean} [unsaved] it has ended, and is only in the server's memory
 * @property {string | null} error
 * @property {string | null} model the last that began to write
 * @property {Change[]} changes
 */

export {};
