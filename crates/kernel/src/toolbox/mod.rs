//! The tools that a task is offered: the kernel's own, then those of the tools port.

mod builtin;

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use jsonschema::Validator;
use parking_lot::RwLock;
use serde_json::Value;

pub(crate) use self::builtin::Builtin;
use crate::{
    Configuration, Display,
    ports::{Arguments, Effect, Tool, ToolSpec},
    setup::Setup,
    task::Task,
    text::clip,
};

/// A confirmation card holds every argument, and each of its pieces must fit in one event.
const MAX_WRITE_BYTES: usize = 256 << 10;

/// All that a task's toolbox depends on, besides the port's list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub display: Display,
    pub visitor: bool,
    pub may_spawn: bool,
}

impl Access {
    pub(crate) fn of(setup: &Setup, task: &Task) -> Self {
        let depth = task.mandate.as_ref().map_or(0, |mandate| mandate.depth);
        let limits = setup.limits();
        Self {
            display: task.display,
            visitor: task.details.has_visitor(),
            may_spawn: depth < limits.sub_task_depth && limits.sub_tasks > 0,
        }
    }
}

#[derive(Default)]
pub(crate) struct Toolboxes(RwLock<HashMap<Access, Arc<Toolbox>>>);

impl Setup {
    /// The same toolbox until the port's list changes, which keeps a prompt's prefix stable.
    pub(crate) fn toolbox(&self, access: Access) -> Arc<Toolbox> {
        let listed = self.ports.tools.as_ref().map(|tools| tools.list());
        let is_current = |toolbox: &&Arc<Toolbox>| {
            toolbox.listed.as_ref().map(Arc::as_ptr) == listed.as_ref().map(Arc::as_ptr)
        };
        if let Some(toolbox) = self.toolboxes.0.read().get(&access).filter(is_current) {
            return toolbox.clone();
        }
        let toolbox = Arc::new(Toolbox::new(self, access, listed));
        self.toolboxes.0.write().insert(access, toolbox.clone());
        toolbox
    }
}

pub(crate) struct Toolbox {
    pub specs: Arc<[ToolSpec]>,
    /// About what the definitions add to a prompt.
    pub bytes: usize,
    pub configuration: Arc<Configuration>,
    builtins: Vec<Builtin>,
    tools: indexmap::IndexMap<String, Offered>,
    listed: Option<Arc<[Tool]>>,
}

pub(crate) struct Offered {
    pub tool: Tool,
    validator: OnceLock<Option<Validator>>,
}

impl Toolbox {
    fn new(setup: &Setup, access: Access, listed: Option<Arc<[Tool]>>) -> Self {
        let (builtins, mut specs): (Vec<_>, Vec<_>) = Builtin::ALL
            .into_iter()
            .filter_map(|builtin| Some((builtin, builtin.spec(setup, access)?)))
            .unzip();
        let is_offered = |tool: &&Tool| {
            let name = &tool.spec.name;
            Builtin::named(name).is_none()
                && (!access.visitor || setup.settings.visitor_tools.contains(name))
        };
        let mut tools = indexmap::IndexMap::new();
        for tool in listed.iter().flat_map(|listed| listed.iter()).filter(is_offered) {
            specs.push(tool.spec.clone());
            let offered = Offered { tool: tool.clone(), validator: OnceLock::new() };
            tools.insert(tool.spec.name.clone(), offered);
        }
        let size = |spec: &ToolSpec| spec.description.len() + spec.parameters.to_string().len();
        let configuration = Configuration::new(setup, &specs).into();
        Self {
            configuration,
            bytes: specs.iter().map(size).sum(),
            specs: specs.into(),
            builtins,
            tools,
            listed,
        }
    }

    pub(crate) fn builtin(&self, name: &str) -> Option<Builtin> {
        Builtin::named(name).filter(|builtin| self.builtins.contains(builtin))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Offered> {
        self.tools.get(name)
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.tools.values().map(|offered| &offered.tool)
    }
}

impl Offered {
    /// Says in a line or two what is wrong with `arguments`.
    pub(crate) fn check(&self, arguments: &Arguments) -> Result<(), String> {
        let ToolSpec { name, parameters, .. } = &self.tool.spec;
        if self.tool.effect == Effect::Write
            && a2ui::room_after_json(arguments, MAX_WRITE_BYTES).is_none()
        {
            return Err(format!(
                "a person cannot review arguments of over {} KiB",
                MAX_WRITE_BYTES >> 10
            ));
        }
        let compile = || {
            let warn = |error: &_| tracing::warn!(tool = name, %error, "only the tool checks its arguments");
            jsonschema::validator_for(parameters).inspect_err(warn).ok()
        };
        let Some(validator) = self.validator.get_or_init(compile) else { return Ok(()) };
        let arguments = Value::Object(arguments.clone());
        let faults = validator.iter_errors(&arguments).take(3).map(|error| {
            let fault = error.masked().to_string();
            match error.instance_path().as_str().strip_prefix('/') {
                Some(path) => format!("{path}: {}", clip(&fault, 200)),
                None => clip(&fault, 200).into_owned(),
            }
        });
        let faults = faults.collect::<Vec<_>>().join("; ");
        if faults.is_empty() {
            Ok(())
        } else {
            Err(format!("invalid arguments for {name}: {faults}"))
        }
    }
}
