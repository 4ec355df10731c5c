mod locations;
mod scanner;
mod text_reading;
mod store;
