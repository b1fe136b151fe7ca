//! The parameters and results of the A2A operations.

use crate::{Message, StreamResponse, Struct, Task, TaskState, Text, Timestamp};

messages! {
    SendMessageRequest {
        required { message: Message }
        optional { configuration: Option<SendMessageConfiguration>, metadata: Struct, tenant: Text }
    }

    SendMessageConfiguration {
        optional {
            accepted_output_modes: Vec<Text>,
            task_push_notification_config: Option<TaskPushNotificationConfig>,
            history_length: Option<i32>,
            return_immediately: bool,
        }
    }

    GetTaskRequest {
        required { id: Text }
        optional { history_length: Option<i32>, tenant: Text }
    }

    ListTasksRequest {
        optional {
            context_id: Text,
            status: TaskState,
            page_size: Option<i32>,
            page_token: Text,
            history_length: Option<i32>,
            status_timestamp_after: Option<Timestamp>,
            include_artifacts: Option<bool>,
            tenant: Text,
        }
    }

    ListTasksResponse {
        required { tasks: Vec<Task>, next_page_token: Text, page_size: i32, total_size: i32 }
    }

    CancelTaskRequest {
        required { id: Text }
        optional { metadata: Struct, tenant: Text }
    }

    SubscribeToTaskRequest {
        required { id: Text }
        optional { tenant: Text }
    }

    GetExtendedAgentCardRequest {
        optional { tenant: Text }
    }

    TaskPushNotificationConfig {
        required { url: Text }
        optional {
            id: Text,
            task_id: Text,
            token: Text,
            authentication: Option<AuthenticationInfo>,
            tenant: Text,
        }
    }

    AuthenticationInfo {
        required { scheme: Text }
        optional { credentials: Text }
    }

    GetTaskPushNotificationConfigRequest {
        required { task_id: Text, id: Text }
        optional { tenant: Text }
    }

    DeleteTaskPushNotificationConfigRequest {
        required { task_id: Text, id: Text }
        optional { tenant: Text }
    }

    ListTaskPushNotificationConfigsRequest {
        required { task_id: Text }
        optional { page_size: i32, page_token: Text, tenant: Text }
    }

    ListTaskPushNotificationConfigsResponse {
        required { configs: Vec<TaskPushNotificationConfig> }
        optional { next_page_token: Text }
    }
}

oneof! {
    #[expect(clippy::large_enum_variant, reason = "the large variant is the usual one")]
    SendMessageResponse { task: Task(Task), message: Message(Message) }
}

impl From<Message> for SendMessageRequest {
    fn from(message: Message) -> Self {
        Self { message, ..Self::default() }
    }
}

impl From<SendMessageResponse> for StreamResponse {
    fn from(response: SendMessageResponse) -> Self {
        match response {
            SendMessageResponse::Task(task) => Self::Task(task),
            SendMessageResponse::Message(message) => Self::Message(message),
        }
    }
}
