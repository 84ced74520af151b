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
 * @property {"choice" | "number" | "switch" | "text" | "lines" | "pairs"} kind
 * @property {any} default
 * @property {string} help
 * @property {Record<string, string>} choices
 * @property {number} least
 * @property {number} most
 * @property {When} when
 * @property {boolean} with_chain
 * @property {string} [blank] what an empty number stands for
 */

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
 * @property {boolean} has_tab false for a mode that only a suite can give a task
 */

/**
 * One that can't be read has an `error` in place of the rest.
 * @typedef {object} Suite
 * @property {string} id
 * @property {string} name
 * @property {string} [about]
 * @property {number} [cases]
 * @property {string | null} [mode]
 * @property {boolean} [photos]
 * @property {string[]} [warnings]
 * @property {Record<string, number>} [checks] how many cases use each
 * @property {{id: string, prompt: string, check: string}[]} [preview] the first cases
 * @property {string} [error]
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
 * @property {boolean} slow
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
 */

/**
 * What the user has set up in one tab.
 * @typedef {object} Draft
 * @property {Seat[] | null} chain null follows the mode's default
 * @property {Seat} apart without a model, the largest in the chain takes it
 * @property {Values} settings
 * @property {string} prompt
 * @property {Values} options what every mode takes: rule, max_tokens, think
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
 * @property {string | null} error
 * @property {string | null} model the last that began to write
 * @property {Change[]} changes
 */

export {};
